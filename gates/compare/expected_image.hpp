// An image that others are held to, with the outcome in words. Test frameworks' matchers wrap it.
#pragma once

#include "gates/compare/compare.hpp"

namespace acrender::gates {

class ExpectedImage {
public:
    struct Verdict {
        bool passed = false;
        std::string text = {};  // continues a sentence about the actual image: "matches a.png: ..."
    };

    // Keeps its own copy of pixels. A PNG is read at each check.
    ExpectedImage(const ImageSource& expected, CompareOptions options);

    // After a failure, writes the diff image to `diff` unless that is empty. Throws as compare() does.
    Verdict check(const ImageSource& actual, const base::Path& diff) const;

private:
    base::Path path_;
    std::optional<image::Image> pixels_;
    CompareOptions options_;
};

}  // namespace acrender::gates
