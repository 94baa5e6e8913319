#include "core/rhi/reflection.hpp"

#include <vector>

namespace acrender::rhi {
namespace {

// Numbers from the SPIR-V specification.
constexpr std::size_t header_words = 5;
constexpr std::size_t id_bound_word = 3;
constexpr std::uint32_t op_type_image = 25;
constexpr std::uint32_t op_type_sampled_image = 27;
constexpr std::uint32_t op_type_pointer = 32;
constexpr std::uint32_t op_function = 54;
constexpr std::uint32_t op_variable = 59;
constexpr std::uint32_t op_decorate = 71;
constexpr std::uint32_t decoration_binding = 33;
constexpr std::uint32_t decoration_descriptor_set = 34;
constexpr std::uint32_t dim_cube = 3;

constexpr std::uint32_t pass_input_set = 3;  // as in dialect.glsl

struct Id {
    InputType type = InputType::undeclared;
    std::uint32_t set = 0;
    std::uint32_t binding = 0;
};

// A module lists decorations, then types and global variables with each after what it uses, then functions.
void add_inputs(const Shader* shader, InputTypes& types) {
    if (shader == nullptr || shader->spirv.size() < header_words) return;
    std::vector<Id> ids(shader->spirv[id_bound_word]);
    for (auto op = shader->spirv.subspan(header_words); !op.empty(); op = op.subspan(op[0] >> 16)) {
        switch (op[0] & 0xffff) {
            case op_decorate:
                if (op[2] == decoration_binding) ids[op[1]].binding = op[3];
                if (op[2] == decoration_descriptor_set) ids[op[1]].set = op[3];
                break;
            case op_type_image:
                ids[op[1]].type = input_type({.samples = op[6] + 1, .cube = op[3] == dim_cube});
                break;
            case op_type_sampled_image:
                ids[op[1]].type = ids[op[2]].type;
                break;
            case op_type_pointer:
                ids[op[1]].type = ids[op[3]].type;
                break;
            case op_variable:
                if (const Id& id = ids[op[2]]; id.set == pass_input_set && id.binding < types.size()) {
                    types[id.binding] = ids[op[1]].type;
                }
                break;
            case op_function:
                return;
            default:
                break;
        }
    }
}

}  // namespace

InputTypes input_types(const PipelineDescription& pipeline) {
    InputTypes types = {};
    add_inputs(pipeline.vertex, types);
    add_inputs(pipeline.fragment, types);
    return types;
}

}  // namespace acrender::rhi
