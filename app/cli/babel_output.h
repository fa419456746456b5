#pragma once

// The results of `lanescope babel`, in BabelStream's forms and as JSON.

#include <string>
#include <vector>

#include "capture/babel/measurement.h"

namespace lanescope::cli {

struct BandwidthUnit {
    double bytes;
    /// "MB", "MBytes" and "mbytes".
    const char* symbol;
    const char* heading;
    const char* column;
};

inline constexpr BandwidthUnit kMegabytes{1e6, "MB", "MBytes", "mbytes"};
inline constexpr BandwidthUnit kMebibytes{0x1p20, "MiB", "MiBytes", "mibytes"};
inline constexpr BandwidthUnit kGigabytes{1e9, "GB", "GBytes", "gbytes"};
inline constexpr BandwidthUnit kGibibytes{0x1p30, "GiB", "GiBytes", "gibytes"};
inline constexpr BandwidthUnit kTerabytes{1e12, "TB", "TBytes", "tbytes"};
inline constexpr BandwidthUnit kTebibytes{0x1p40, "TiB", "TiBytes", "tibytes"};

/// What one plan gave on its devices.
struct BabelResults {
    /// Empty without a configuration file.
    std::string action;
    babel::TestPlan plan;
    BandwidthUnit unit = kMegabytes;
    /// Whether each row names its device.
    bool isLabelled = false;
    /// By device, and then by size.
    std::vector<babel::Measurement> measurements;
};

std::string babelTable(const BabelResults& results);
std::string babelCsvHeader(const BabelResults& results);
std::string babelCsvRows(const BabelResults& results);

// These print JSON: the whole of it, or one line as soon as there is something to tell.
void printBabelJson(const std::vector<BabelResults>& all, const std::vector<std::string>& warnings);
void printBabelLine(const BabelResults& results, const babel::Measurement& measurement);
void printBabelLine(const babel::DeviceFacts& device, const babel::RateSample& sample);

void printBabelDevices(const std::vector<babel::DeviceFacts>& devices, bool json);

}  // namespace lanescope::cli
