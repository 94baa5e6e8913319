#include "gates/report/page.hpp"

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "report_assets.hpp"

namespace acrender::gates {

namespace {

void append_base64(std::string& text, base::ByteView bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
        std::uint32_t bits = 0;
        for (std::size_t i = 0; i < count; ++i) bits |= std::uint32_t{bytes[at + i]} << (16 - 8 * i);
        for (std::size_t i = 0; i < 4; ++i) text += i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=';
    }
}

}  // namespace

std::string compact_json(const base::Json& json) {
    return json.dump(-1, ' ', false, base::Json::error_handler_t::replace);
}

std::string valid_utf8(const std::string& text) { return base::Json::parse(compact_json(text)); }

std::string escape_markup(const std::string& text) {
    const std::string valid = valid_utf8(text);
    std::string escaped;
    for (std::size_t at = 0; at < valid.size(); ++at) {
        const char letter = valid[at];
        // XML has no way to write most control characters, U+FFFE or U+FFFF.
        const bool noncharacter =
            valid.compare(at, 3, "\xef\xbf\xbe") == 0 || valid.compare(at, 3, "\xef\xbf\xbf") == 0;
        if (std::string_view("<>&\"'\n\r\t").find(letter) != std::string_view::npos) {
            escaped += base::format("&#{};", static_cast<int>(letter));
        } else if (noncharacter || static_cast<unsigned char>(letter) < 0x20) {
            escaped += "\xef\xbf\xbd";
            at += noncharacter ? 2 : 0;
        } else {
            escaped += letter;
        }
    }
    return escaped;
}

std::string render_page(const Page& page, const base::Json& data) {
    std::string html = base::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src 'self' file: data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{}</title>
<style>
{}{}</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="data">)",
                                    escape_markup(page.title), assets::page_css, page.style);
    // Without '<', no text can end the element.
    for (const char letter : compact_json(data)) letter == '<' ? html += "\\u003c" : html += letter;
    html += "</script>\n";
    for (std::size_t i = 0; i < page.blobs.size(); ++i) {
        html += base::format(R"(<script type="text/plain" id="blob{}">)", i);
        append_base64(html, page.blobs[i]);
        html += "</script>\n";
    }
    html.append("<script>\n").append(assets::page_js);
    for (const std::string_view script : page.scripts) html += script;
    return html += "</script>\n</body>\n</html>\n";
}

}  // namespace acrender::gates
