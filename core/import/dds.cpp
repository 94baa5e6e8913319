#include "core/import/dds.hpp"

#include <cstring>

#include "core/base/error.hpp"
#include "core/image/mips.hpp"

namespace acrender::importer {
namespace {

using image::BcFormat;

struct Header {
    std::array<char, 4> magic;
    std::uint32_t size;
    std::uint32_t flags;
    std::uint32_t height;
    std::uint32_t width;
    std::uint32_t pitch;
    std::uint32_t depth;
    std::uint32_t levels;
    std::array<std::uint32_t, 11> reserved;
    std::uint32_t format_size;
    std::uint32_t format_flags;
    std::array<char, 4> four_cc;
    std::array<std::uint32_t, 5> bit_layout;
    std::array<std::uint32_t, 5> caps;
};
static_assert(sizeof(Header) == 128);

struct Dx10Header {
    std::uint32_t format;
    std::uint32_t dimension;
    std::uint32_t flags;
    std::uint32_t array_size;
    std::uint32_t alpha_mode;
};

constexpr std::uint32_t has_four_cc = 0x4;
constexpr std::uint32_t has_depth = 0x800000;
constexpr std::uint32_t cube_or_volume_caps = 0x200 | 0x200000;
constexpr std::uint32_t dx10_cube_flag = 0x4;
constexpr std::uint32_t dx10_texture_2d = 3;
constexpr std::uint32_t dx10_premultiplied = 2;
// Each of BC1, BC2 and BC3 has three DXGI formats in a row: typeless, UNORM and sRGB.
constexpr std::uint32_t dxgi_bc1 = 70;

[[noreturn]] void refuse(std::string_view name, std::string_view cause) {
    base::fail_input("{}: the DDS file {}. Save it as one 2D image in BC1, BC2 or BC3 (DXT1, DXT3 or DXT5).",
                     name, cause);
}

template <class T>
T take(base::ByteView& rest, std::string_view name) {
    if (rest.size() < sizeof(T)) refuse(name, "is cut short in its header");
    T value;
    std::memcpy(&value, rest.data(), sizeof value);
    rest = rest.subspan(sizeof value);
    return value;
}

BcFormat format_of(const Dx10Header& header, std::string_view name) {
    // Some writers leave the dimension and the array size 0.
    if ((header.dimension != dx10_texture_2d && header.dimension != 0) || header.array_size > 1 ||
        (header.flags & dx10_cube_flag) != 0) {
        refuse(name, "holds an array, a cube map or a volume");
    }
    if ((header.alpha_mode & 7) == dx10_premultiplied) refuse(name, "has premultiplied alpha");
    if (header.format - dxgi_bc1 >= 9) refuse(name, base::format("has DXGI format {}", header.format));
    return static_cast<BcFormat>((header.format - dxgi_bc1) / 3);
}

BcFormat format_of(std::string_view four_cc, std::string_view name) {
    if (four_cc == "DXT1") return BcFormat::bc1;
    if (four_cc == "DXT3") return BcFormat::bc2;
    if (four_cc == "DXT5") return BcFormat::bc3;
    if (four_cc == "DXT2" || four_cc == "DXT4") refuse(name, "has premultiplied alpha");
    refuse(name, base::format("has the format \"{}\"", base::without_controls(four_cc)));
}

}  // namespace

Dds parse_dds(base::ByteView file, std::string_view name) {
    const auto header = take<Header>(file, name);
    if (std::string_view(header.magic.data(), 4) != "DDS " || header.size != 124) {
        refuse(name, "has a damaged header");
    }
    if ((header.format_flags & has_four_cc) == 0) refuse(name, "is not compressed");
    if ((header.caps[1] & cube_or_volume_caps) != 0 || ((header.flags & has_depth) != 0 && header.depth > 1))
        refuse(name, "holds a cube map or a volume");
    const std::string_view four_cc(header.four_cc.data(), 4);
    Dds dds = {
        .format =
            four_cc == "DX10" ? format_of(take<Dx10Header>(file, name), name) : format_of(four_cc, name),
        .width = header.width,
        .height = header.height,
        .levels = std::max(header.levels, 1U),  // writers do not reliably set the flag that goes with it
    };
    if (dds.width == 0 || dds.height == 0 || std::max(dds.width, dds.height) > 65536 ||
        dds.levels > image::mip_count(dds.width, dds.height)) {
        refuse(name, base::format("claims {} levels from {}x{} pixels", dds.levels, dds.width, dds.height));
    }
    std::size_t size = 0;
    for (std::uint32_t level = 0; level < dds.levels; ++level) {
        size +=
            image::bc_size(dds.format, image::mip_side(dds.width, level), image::mip_side(dds.height, level));
    }
    if (file.size() < size) {
        refuse(name, base::format("is cut short: it has {} of {} bytes of blocks", file.size(), size));
    }
    dds.blocks = file.first(size);
    return dds;
}

}  // namespace acrender::importer
