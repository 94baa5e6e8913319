// GL's buffers, textures, samplers and framebuffers, by the RHI's handles. The context must be current.
#pragma once

#include "backends/gl/functions.hpp"
#include "core/rhi/backend.hpp"

namespace acrender::backends::gl {

struct Buffer {
    GLuint name = 0;
    std::uint64_t size = 0;
    std::uint8_t* mapping = nullptr;
};

Buffer make_buffer(std::uint64_t size, rhi::Memory memory);
GLuint make_sampler(const rhi::SamplerDescription& description, float mip_bias);

// Names an object in debuggers and in the debug output.
void label(GLenum type, GLuint object, std::string_view name);

// Colour attachments, then depth. Each covers `layers` layers from its own.
struct Attachments {
    std::array<rhi::Subresource, rhi::max_color_attachments + 1> images = {};
    std::uint32_t layers = 1;
};

// Textures, with the views and framebuffers that are made for them on first use.
class Textures {
public:
    void create(rhi::TextureHandle handle, const rhi::TextureDescription& description);
    void destroy(std::uint32_t index);

    const rhi::TextureDescription& description(std::uint32_t index) const {
        return textures_[index].description;
    }
    GLuint name(rhi::TextureHandle handle) const { return textures_[handle.index].name; }
    // The texture as a pass input sees it.
    GLuint levels(rhi::TextureHandle handle, std::uint32_t first, std::uint32_t count);
    GLuint framebuffer(const Attachments& attachments);

    void write(rhi::Subresource to, base::ByteView texels) const;
    void copy(rhi::Subresource from, rhi::Subresource to) const;
    void read(rhi::Subresource from, const Buffer& to) const;

private:
    struct Range {
        std::uint32_t first_level = 0;
        std::uint32_t levels = 0;
        std::uint32_t first_layer = 0;
        std::uint32_t layers = 0;
        bool operator==(const Range&) const = default;
    };
    struct Texture {
        GLuint name = 0;
        GLenum type = 0;
        rhi::TextureDescription description = {};
        std::vector<std::pair<Range, GLuint>> views = {};
    };

    static GLuint view(Texture& texture, GLenum type, const Range& range);
    void attach(GLuint framebuffer, GLenum point, rhi::Subresource image, std::uint32_t layers);

    std::vector<Texture> textures_;
    std::vector<std::pair<Attachments, GLuint>> framebuffers_;
};

}  // namespace acrender::backends::gl
