/* Records an engine's frames as an acrender scene file. Link with -lacrender_record; no graphics library is
 * needed. docs/recording.md has a walk through it, and docs/scenes.md says what each value means.
 *
 * Fill each struct with its acr_init_ function, then change what differs. The library copies what it needs
 * before a call returns. Text is UTF-8. Colours are linear. Space is right-handed with y up, in metres. Any
 * thread may call; calls on one recording take turns. */
#ifndef ACRENDER_RECORD_H
#define ACRENDER_RECORD_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ACR_API __attribute__((visibility("default")))
#define ACR_ABI_VERSION 1

typedef enum acr_result {
    ACR_OK = 0,
    ACR_BAD_INPUT = 2, /* the call changed nothing, and the recording can go on */
    ACR_FAILED = 3     /* such as a full disk; what was committed is safe, but only acr_close() is left */
} acr_result;

typedef struct acr_recording acr_recording;

/* Of one kind of asset in one recording. 0 is none. */
typedef uint32_t acr_id;

enum { ACR_RGBA8, ACR_BC1, ACR_BC2, ACR_BC3 };
enum { ACR_LINEAR, ACR_NEAREST, ACR_NO_MIPS };
enum { ACR_REPEAT, ACR_CLAMP, ACR_MIRROR };
enum { ACR_OPAQUE, ACR_MASK, ACR_BLEND, ACR_ADDITIVE };
enum { ACR_TRIANGLES, ACR_LINES, ACR_POINTS };
enum { ACR_POINT_LIGHT, ACR_SPOT_LIGHT, ACR_DIRECTIONAL_LIGHT };
enum { ACR_PERSPECTIVE, ACR_ORTHOGRAPHIC };

/* An asset's name may be null. JSON refers to the asset that was last added under a name. */
typedef struct acr_texture {
    const char* name;
    const void* texels; /* top row first, without padding */
    uint64_t size;      /* of `texels`, in bytes */
    uint32_t width;
    uint32_t height;
    /* 0: `texels` is one RGBA8 image, from which the mip chain is made and compressed to `format`.
     * Otherwise it is this many levels in `format`, the largest first, and is stored as it is. */
    uint32_t levels;
    uint32_t format;
    uint32_t srgb;
    uint32_t magnify;
    uint32_t minify;
    uint32_t mip;
    uint32_t wrap_u;
    uint32_t wrap_v;
} acr_texture;

typedef struct acr_material {
    const char* name;
    float color[4];
    acr_id texture;
    float emissive[3];
    acr_id emissive_texture;
    uint32_t alpha_mode;
    float alpha_cutoff;
    uint32_t double_sided;
    uint32_t unlit;
    float reflectivity;
    float distortion;
} acr_material;

/* Front faces are counter-clockwise. Only `positions` is needed. */
typedef struct acr_mesh {
    const char* name;
    const float* positions;    /* three floats a vertex */
    const float* normals;      /* three; by default averaged from the triangles */
    const float* uvs;          /* two */
    const float* emissive_uvs; /* two; by default `uvs` */
    const float* colors;       /* four */
    const uint32_t* indices;   /* by default 0, 1, 2 and so on */
    uint32_t vertex_count;     /* a large mesh is split, and JSON cannot then name it */
    uint32_t index_count;
    uint32_t stride; /* bytes from one interleaved vertex to the next; 0 for separate, packed arrays */
    uint32_t topology;
} acr_mesh;

/* A transform is the x, y and z axes, then the position. */
typedef struct acr_part {
    acr_id mesh;
    acr_id material;
    float transform[12];
} acr_part;

typedef struct acr_instance {
    const char* name;       /* for reports; may be null */
    const uint32_t* lights; /* positions in the frame's lights; null for the strongest that reach it */
    uint32_t light_count;
    acr_id model;
    float transform[12];
    float tint[3];
    float alpha;
    float highlight;
    float draw_distance;
    uint32_t indoor;
} acr_instance;

typedef struct acr_light {
    const char* name;
    uint32_t type;
    float position[3];
    float direction[3];
    float color[3];
    float intensity;
    float range;
    float inner_angle;
    float outer_angle;
} acr_light;

typedef struct acr_camera {
    float position[3];
    float target[3];
    float up[3];
    uint32_t projection;
    float fov; /* vertical, in degrees */
    float height;
    float near_distance;
    float far_distance;
} acr_camera;

typedef struct acr_frame {
    const char* name;
    /* Null, or an object with any keys of a JSON scene's checkpoint but "name", "size" and "blank": the sky,
     * terrain, interiors, emitters, UI, effects and so on. */
    const char* json;
    const acr_camera* camera;      /* if not null, instead of the JSON's */
    const acr_instance* instances; /* after the JSON's */
    const acr_light* lights;       /* after the JSON's */
    uint32_t instance_count;
    uint32_t light_count;
    uint32_t width;
    uint32_t height;
    uint32_t blank;
} acr_frame;

/* Each sets the defaults of a JSON scene. */
ACR_API void acr_init_texture(acr_texture* texture);
ACR_API void acr_init_material(acr_material* material);
ACR_API void acr_init_mesh(acr_mesh* mesh);
ACR_API void acr_init_part(acr_part* part);
ACR_API void acr_init_instance(acr_instance* instance);
ACR_API void acr_init_light(acr_light* light);
ACR_API void acr_init_camera(acr_camera* camera);
ACR_API void acr_init_frame(acr_frame* frame);

/* Why this thread's last failed call failed. It lasts until the next one. */
ACR_API const char* acr_last_error(void);

/* Pass ACR_ABI_VERSION. An earlier scene file at `path` stays until the first commit. */
ACR_API acr_result acr_open(const char* path, uint32_t abi_version, acr_recording** recording);

/* Adding the same content again gives the same id and stores nothing. */
ACR_API acr_result acr_add_texture(acr_recording* recording, const acr_texture* texture, acr_id* id);
ACR_API acr_result acr_add_material(acr_recording* recording, const acr_material* material, acr_id* id);
ACR_API acr_result acr_add_mesh(acr_recording* recording, const acr_mesh* mesh, acr_id* id);
ACR_API acr_result acr_add_model(acr_recording* recording, const char* name, const acr_part* parts,
                                 uint32_t part_count, acr_id* id);

/* Adds the assets of an object with any of a JSON scene's "textures", "materials", "meshes", "models",
 * "fonts", "terrains", "skies", "groups" and "interiors". Its paths start from `folder`, or from the working
 * directory if that is null, and must stay under one of the two. */
ACR_API acr_result acr_add_json(acr_recording* recording, const char* json, const char* folder);

/* The id of a named asset. `list` is "textures", "materials", "meshes" or "models". */
ACR_API acr_result acr_find(acr_recording* recording, const char* list, const char* name, acr_id* id);

/* Once this returns ACR_OK, the checkpoint replays even if the process is killed. */
ACR_API acr_result acr_commit(acr_recording* recording, const acr_frame* frame);

/* Marks the file as finished, and frees the recording whatever the result. Null is allowed. */
ACR_API acr_result acr_close(acr_recording* recording);

#ifdef __cplusplus
}
#endif

#endif
