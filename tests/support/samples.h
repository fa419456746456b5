#pragma once

// Other people's traces, which are not part of the project. $LANESCOPE_SAMPLES names their folder. Its
// EXPECTED.tsv has a header, and then for each file its path, kernels, kernel time, copies and calls.

#include <fstream>
#include <string>
#include <vector>

#include "tests/support/paths.h"

namespace lanescope::test {

inline constexpr const char* kNoSamples = "There are no samples; set LANESCOPE_SAMPLES.";

struct Sample {
    std::filesystem::path file;
    /// The rest of its line.
    std::string expected;
};

inline std::filesystem::path samplesFolder() {
    const char* const named = std::getenv("LANESCOPE_SAMPLES");
    return named ? named : sourcePath("../shared/samples");
}

inline std::vector<Sample> listSamples() {
    const std::filesystem::path folder = samplesFolder();
    std::ifstream table(folder / "EXPECTED.tsv");
    std::vector<Sample> samples;
    for (std::string name, rest; std::getline(table, name, '\t') && std::getline(table, rest);) {
        // The header names no file, and some are listed whose licences do not let them be passed on.
        if (std::filesystem::exists(folder / name)) samples.push_back({folder / name, rest});
    }
    return samples;
}

}  // namespace lanescope::test
