// Percentiles, and means with their uncertainty.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace acrender::base {

// Each needs at least one value.
double mean(std::span<const double> values);
// Interpolates between the two nearest ranks, as NumPy and spreadsheets do. `percent` is 0 to 100.
double percentile(std::vector<double> values, double percent);

// The t that Student's distribution exceeds in size with the given probability.
double student_t(double two_sided_probability, std::size_t degrees_of_freedom);

struct Estimate {
    double value = 0;
    double standard_error = 0;
    std::size_t degrees_of_freedom = 0;  // 0 if the error is unknown

    // Half the width of the interval that misses the truth with the given probability.
    double margin(double miss_probability) const;
};

// Of two independent estimates.
Estimate difference(const Estimate& minuend, const Estimate& subtrahend);

// The mean of independent values without their lowest and highest fifth (Tukey and McLaughlin).
Estimate trimmed_mean(std::vector<double> values);

// A statistic of a series whose neighbours are alike. Its error comes from resampling whole tenths.
Estimate block_bootstrap(const std::vector<double>& series,
                         const std::function<double(const std::vector<double>&)>& statistic);

}  // namespace acrender::base
