# Copy to .github/workflows/. It expects your repository to hold ci/acrender.deb, scene.bin and expected/.
name: Render gate
on: [push, pull_request]
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install -y ./ci/acrender.deb mesa-vulkan-drivers libegl1 libgl1-mesa-dri
      # A failed check is left to the merge, which sees all shards.
      - run: >
          acrender gate scene.bin --expected expected --out shard
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard
          overwrite: true

  verdict:
    needs: gate
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install -y ./ci/acrender.deb
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: acrender merge shards/* --out run
      - run: cat run/summary.md >> "$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: run
          path: run
          overwrite: true
