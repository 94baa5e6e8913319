# Copy to .gitlab-ci.yml. It expects your repository to hold ci/acrender.deb, scene.bin and expected/.
stages: [gate, verdict]

default:
  image: debian:12
  before_script:
    - apt-get update && apt-get install -y ./ci/acrender.deb mesa-vulkan-drivers libegl1 libgl1-mesa-dri

gate:
  stage: gate
  parallel: 4
  script:
    # A failed check is left to the merge, which sees all shards.
    - >
      acrender gate scene.bin --expected expected --out "shards/$CI_NODE_INDEX"
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" || [ $? -eq 1 ]
  artifacts:
    when: always
    paths: [shards]

verdict:
  stage: verdict
  when: always
  script:
    - acrender merge shards/* --out run
  artifacts:
    when: always
    paths: [run]
    reports:
      junit: run/junit.xml
