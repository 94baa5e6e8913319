/* Records two checkpoints of four chequered pyramids.
 *
 *     cc record.c -lacrender_record -o record && ./record pyramids.bin && acrender gate pyramids.bin
 */
#include <acrender/record.h>
#include <stdio.h>
#include <stdlib.h>

enum { side = 8, pyramid_count = 4 };

static void check(acr_result result) {
    if (result == ACR_OK) return;
    fprintf(stderr, "%s\n", acr_last_error());
    exit((int)result);
}

static acr_id add_chequered_material(acr_recording* recording) {
    uint8_t texels[side][side][4];
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const uint8_t colors[2][4] = {{230, 220, 190, 255}, {170, 60, 40, 255}};
            for (int channel = 0; channel < 4; ++channel)
                texels[y][x][channel] = colors[(x + y) % 2][channel];
        }
    }
    acr_texture texture;
    acr_init_texture(&texture);
    texture.name = "chequers";
    texture.width = texture.height = side;
    texture.texels = texels;
    texture.size = sizeof texels;
    texture.magnify = ACR_NEAREST;

    acr_material material;
    acr_init_material(&material);
    material.name = "tiles";
    check(acr_add_texture(recording, &texture, &material.texture));
    acr_id id;
    check(acr_add_material(recording, &material, &id));
    return id;
}

static acr_id add_pyramid(acr_recording* recording) {
    /* The engine's own vertex layout: a position, then a UV. */
    static const float vertices[][5] = {
        {-1, 0, 1, 0, 1}, {1, 0, 1, 1, 1}, {1, 0, -1, 1, 0}, {-1, 0, -1, 0, 0}, {0, 2, 0, 0.5F, 0.5F}};
    static const uint32_t indices[] = {0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4};
    acr_mesh mesh;
    acr_init_mesh(&mesh);
    mesh.name = "pyramid";
    mesh.positions = &vertices[0][0];
    mesh.uvs = &vertices[0][3];
    mesh.stride = sizeof vertices[0];
    mesh.vertex_count = sizeof vertices / sizeof vertices[0];
    mesh.indices = indices;
    mesh.index_count = sizeof indices / sizeof indices[0];

    acr_part part;
    acr_init_part(&part);
    part.material = add_chequered_material(recording);
    check(acr_add_mesh(recording, &mesh, &part.mesh));
    acr_id id;
    check(acr_add_model(recording, "pyramid", &part, 1, &id));
    return id;
}

int main(int argc, char** argv) {
    acr_recording* recording;
    check(acr_open(argc > 1 ? argv[1] : "pyramids.bin", ACR_ABI_VERSION, &recording));
    const acr_id pyramid = add_pyramid(recording);
    /* Whatever has no struct is written as in a JSON scene. */
    check(acr_add_json(recording,
                       "{\"models\": {\"ground\": {\"shape\": \"plane\", \"size\": 40, \"material\": "
                       "{\"color\": \"#5d7a4a\"}}},"
                       " \"skies\": {\"clear\": {}}}",
                       NULL));

    acr_instance instances[pyramid_count];
    for (int i = 0; i < pyramid_count; ++i) {
        acr_init_instance(&instances[i]);
        instances[i].model = pyramid;
        instances[i].transform[9] = i % 2 == 0 ? -2 : 2;
        instances[i].transform[11] = i < 2 ? -2 : 2;
    }
    acr_light lamp;
    acr_init_light(&lamp);
    lamp.position[1] = 1;

    acr_camera camera;
    acr_init_camera(&camera);
    camera.position[0] = 3;
    camera.position[1] = 4;
    camera.position[2] = 9;

    acr_frame frame;
    acr_init_frame(&frame);
    frame.width = 640;
    frame.height = 360;
    frame.camera = &camera;
    frame.instances = instances;
    frame.instance_count = pyramid_count;
    frame.name = "morning";
    frame.json = "{\"sky\": \"clear\", \"hour\": 9, \"instances\": [{\"model\": \"ground\"}]}";
    check(acr_commit(recording, &frame));

    frame.name = "lamplit";
    frame.json = "{\"instances\": [{\"model\": \"ground\"}], \"lighting\": {\"sunlight\": [0, 0, 0]}}";
    frame.lights = &lamp;
    frame.light_count = 1;
    check(acr_commit(recording, &frame));

    check(acr_close(recording));
    return 0;
}
