// From the mesh vertex shader to its fragment shaders, which read no instance.
// NVIDIA sets triangles up more slowly once a fragment shader uses more than 12 of these numbers.
layout(location = 0) VARYING vec3 position;
layout(location = 1) VARYING vec3 normal;
layout(location = 2) VARYING vec4 color;
layout(location = 3) VARYING vec4 uvs;
layout(location = 4) flat VARYING uvec4 ambient_and_emissive;  // halves; the last is the alpha cutoff
layout(location = 5) flat VARYING uvec4 textures_id_and_fade;
layout(location = 6) flat VARYING uvec4 light_set;
layout(location = 7) flat VARYING vec2 reflectivity_and_distortion;
layout(location = 8) VARYING vec3 vertex_light;
layout(location = 9) flat VARYING uint zone_and_material;  // in place of what it leads to, under shader_fetches
