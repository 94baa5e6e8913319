// Instance n goes to layer n, n pixels further right and n eighths deeper.
#extension GL_ARB_shader_viewport_layer_array : require
#include "shape.glsl"

void main() {
    place(position + float(INSTANCE_INDEX) * vec3(1.0, 0.0, 0.125));
    gl_Layer = INSTANCE_INDEX;
}
