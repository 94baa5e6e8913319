// From the mesh vertex shader to its fragment shaders, which then read no batch or instance.
layout(location = 0) VARYING vec3 position;
layout(location = 1) VARYING vec3 normal;
layout(location = 2) VARYING vec4 color;
layout(location = 3) VARYING vec4 uvs;
layout(location = 4) VARYING vec3 vertex_light;
layout(location = 5) flat VARYING vec4 emissive;
layout(location = 6) flat VARYING vec4 traits;
layout(location = 7) flat VARYING vec4 ambient;
layout(location = 8) flat VARYING uvec4 textures;
layout(location = 9) flat VARYING uvec4 light_set;
layout(location = 10) flat VARYING uint id;
layout(location = 11) flat VARYING vec2 fade_and_highlight;
