#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace lanescope::test {

struct RawSection {
    std::string type;
    std::uint64_t key = 0;
    std::string payload;
    /// Where it lay in the file that was taken apart.
    std::size_t offset = 0;
    std::size_t end = 0;

    /// Edits what one of its frames holds, or returns false if it has none. Where the result fits, it keeps
    /// its size, and so later sections their offsets.
    bool change(std::mt19937_64& random, const std::function<std::string(const std::string&)>& edit);
};

/// Takes a whole .lsc file apart and puts it together again. It follows docs/format.md, and shares no code
/// with the product.
struct RawFile {
    static bool isWhole(std::string_view bytes);
    explicit RawFile(std::string_view bytes);

    /// With fresh checksums.
    std::string bytes() const;
    /// As bytes(), and the End section states its new place, so that a reader trusts the index.
    std::string bytesWithTrustedIndex();

    std::string header;
    std::uint64_t fileId = 0;
    std::vector<RawSection> sections;
};

std::string pack(std::string_view content);
/// The contents of the zstd frames that follow each other in `frames`.
std::vector<std::string> unpack(std::string_view frames);

/// Changes one field of a message, or of a message within it, and keeps it well formed.
std::string withOneFalseField(const std::string& message, std::mt19937_64& random);

}  // namespace lanescope::test
