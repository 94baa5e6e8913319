// The pixel rule as a matcher for Catch2 2 and 3. Link acrender::gates.
//
//     CHECK_THAT(frame, MatchesImage("expected/dusk.png", {.max_cluster = 64}).with_diff("dusk.diff.png"));
#pragma once

#if __has_include(<catch2/matchers/catch_matchers.hpp>)
#include <catch2/catch_tostring.hpp>
#include <catch2/matchers/catch_matchers.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "gates/compare/expected_image.hpp"

namespace acrender::gates {

namespace detail {
// Catch2 2 has MatcherBase in the first, and Catch2 3 in the second.
using namespace Catch;
using namespace Catch::Matchers;
using ImageMatcher = MatcherBase<ImageSource>;
}  // namespace detail

// Either side is an image::Image, an image::ImageView or the path of a PNG. A missing or damaged file
// throws, so it fails a negated check too.
class MatchesImage : public detail::ImageMatcher {
public:
    template <class Expected>
    explicit MatchesImage(const Expected& expected, CompareOptions options = {})
        : expected_(ImageSource(expected), std::move(options)) {}

    // Where a failure writes its diff image.
    [[nodiscard]] MatchesImage with_diff(base::Path png) const {
        MatchesImage matcher = *this;
        matcher.diff_ = std::move(png);
        return matcher;
    }

    bool match(const ImageSource& actual) const override {
        verdict_ = expected_.check(actual, diff_);
        forget_description(*this);
        return verdict_.passed;
    }

    std::string describe() const override { return verdict_.text; }

private:
    // Older releases of Catch2 keep a matcher's first description.
    template <class Self>
    static void forget_description(const Self& self) {
        if constexpr (requires { self.m_cachedToString; }) self.m_cachedToString.clear();
    }

    ExpectedImage expected_;
    base::Path diff_;
    mutable ExpectedImage::Verdict verdict_ = {.text = "matches the expected image"};
};

}  // namespace acrender::gates

template <>
struct Catch::StringMaker<acrender::image::ImageView> {
    static std::string convert(const acrender::image::ImageView& image) {
        return "the " + std::to_string(image.width) + "x" + std::to_string(image.height) + " image";
    }
};

template <>
struct Catch::StringMaker<acrender::image::Image> : Catch::StringMaker<acrender::image::ImageView> {};
