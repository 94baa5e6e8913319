#include "core/image/jpeg.hpp"

#include <csetjmp>
#include <cstdio>
// jpeglib.h needs <cstdio> first, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

#include "core/base/error.hpp"
#include "core/image/mips.hpp"

namespace acrender::image {
namespace {

// Each scan of a progressive file costs a pass over the whole image, however few bytes it has.
constexpr int max_scans = 100;

class Decoder {
public:
    Decoder(base::ByteView bytes, std::string_view name) : bytes_(bytes), name_(name) {
        info_.err = jpeg_std_error(&errors_);
        info_.client_data = this;
        errors_.error_exit = stop;
        errors_.emit_message = [](j_common_ptr info, int level) {
            // libjpeg would only warn of missing data and paint it grey. Two warnings are about metadata.
            const int code = info->err->msg_code;
            if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM) stop(info);
        };
    }
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    ~Decoder() { jpeg_destroy_decompress(&info_); }

    std::array<std::uint32_t, 2> read_header() {
        if (setjmp(escape_) != 0) fail();
        jpeg_create_decompress(&info_);
        jpeg_mem_src(&info_, bytes_.data(), bytes_.size());
        jpeg_read_header(&info_, TRUE);
        return {info_.image_width, info_.image_height};
    }

    void read_pixels(Image& image) {
        if (info_.num_components == 4) base::fail_input("{}: is a CMYK JPEG. Save it as RGB.", name_);
        if (setjmp(escape_) != 0) fail();
        progress_.progress_monitor = [](j_common_ptr info) {
            if (reinterpret_cast<j_decompress_ptr>(info)->input_scan_number <= max_scans) return;
            info->err->msg_code = JERR_BAD_PROGRESSION;
            stop(info);
        };
        info_.progress = &progress_;
        info_.out_color_space = JCS_EXT_RGBA;
        jpeg_start_decompress(&info_);
        const std::size_t stride = std::size_t{image.width} * 4;
        while (info_.output_scanline < image.height) {
            image.pixels.resize(image.pixels.size() + stride);
            JSAMPROW row = &image.pixels[image.pixels.size() - stride];
            jpeg_read_scanlines(&info_, &row, 1);
        }
    }

private:
    [[noreturn]] static void stop(j_common_ptr info) {
        std::longjmp(static_cast<Decoder*>(info->client_data)->escape_, 1);
    }

    [[noreturn]] void fail() {
        std::array<char, JMSG_LENGTH_MAX> cause = {};
        errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), cause.data());
        base::fail_input("{}: is not a readable JPEG: {}. Save the image again.", name_,
                         std::string_view(cause.data()));
    }

    base::ByteView bytes_;
    std::string_view name_;
    jpeg_decompress_struct info_ = {};
    jpeg_error_mgr errors_ = {};
    jpeg_progress_mgr progress_ = {};
    std::jmp_buf escape_ = {};
};

}  // namespace

std::array<std::uint32_t, 2> jpeg_size(base::ByteView bytes, std::string_view name) {
    return Decoder(bytes, name).read_header();
}

Image decode_jpeg(base::ByteView bytes, std::string_view name) {
    Decoder decoder(bytes, name);
    const auto size = decoder.read_header();
    Image image = {size[0], size[1]};
    reserve_mip_chain(image.pixels, image.width, image.height);
    decoder.read_pixels(image);
    return image;
}

}  // namespace acrender::image
