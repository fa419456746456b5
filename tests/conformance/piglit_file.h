#pragma once

// Reads one of piglit's OpenCL program tests: kernels, with their inputs and expected outputs.

#include <filesystem>
#include <optional>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/dim3.h"
#include "core/numbers/scalar.h"

namespace lanescope::test {

struct PiglitValue {
    std::size_t argument = 0;
    bool isBuffer = false;
    Scalar scalar = Scalar::Int32;
    /// The numbers of one vector, and the room that it takes in numbers.
    std::size_t width = 1;
    std::size_t stride = 1;
    std::size_t size = 0;
    /// Empty for a buffer that is given no contents.
    Bytes bytes;
    double tolerance = 0;
    bool isInLastPlaces = false;

    /// Empty if `actual` holds this value. Unless it is strict, any number passes where a NaN or an infinity
    /// is expected, as in piglit's own runner; some of its files rely on that.
    std::string mismatchWith(ByteView actual, bool isStrict) const;
};

struct PiglitCase {
    std::string name;
    std::string kernel;
    std::uint32_t dimensions = 1;
    Dim3 globalSize{1, 1, 1};
    Dim3 localSize;
    Dim3 offset;
    std::vector<PiglitValue> inputs;
    std::vector<PiglitValue> outputs;
};

struct PiglitFile {
    std::string source;
    std::string options;
    std::vector<PiglitCase> cases;
};

/// Nothing for a file that needs images. Throws Error.
std::optional<PiglitFile> readPiglitFile(const std::filesystem::path& path);

}  // namespace lanescope::test
