// Columns 0 to 3 show the storage buffers, 4 to 7 the uniform buffers, 8 and 9 the push constants.
#include "painted.glsl"

STORAGE(0) Storage0 { vec4 storage0; };
STORAGE(1) Storage1 { vec4 storage1; };
STORAGE(2) Storage2 { vec4 storage2; };
STORAGE(3) Storage3 { vec4 storage3; };
UNIFORM(0) Uniform0 { vec4 uniform0; };
UNIFORM(1) Uniform1 { vec4 uniform1; };
UNIFORM(2) Uniform2 { vec4 uniform2; };
UNIFORM(3) Uniform3 { vec4 uniform3; };

void main() {
    vec4 values[] = {storage0, storage1, storage2, storage3, uniform0, uniform1, uniform2, uniform3,
                     vec4(push.lighting_mode, push.render_pass, push.light_debug, pipeline_features),
                     vec4(push.scalar_a, push.scalar_b, 0.0, 0.0)};
    result = values[min(int(gl_FragCoord.x), 9)];
}
