// libFuzzer's entry points. FUZZ_TARGET names the target; run.py sets it.

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "tests/fuzz/targets.h"
#include "tests/unit/trace/raw_file.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t maxSize);

namespace lanescope::fuzz {
namespace {

const Target& chosenTarget() {
    static const Target& target = []() -> const Target& {
        const char* name = std::getenv("FUZZ_TARGET");
        const auto found = std::ranges::find(targets(), name ? name : "", &Target::name);
        if (found != targets().end()) return *found;
        std::fputs("Set FUZZ_TARGET to a name of tests/fuzz/targets.cpp.\n", stderr);
        std::exit(2);
    }();
    return target;
}

std::string mutated(std::string text) {
    const std::size_t size = text.size();
    text.resize(size + 64);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
    return text;
}

/// Overflows lie at numbers that changing a digit hardly reaches.
std::string withExtremeNumbers(std::string text, unsigned seed) {
    constexpr std::array kNumbers{"0",
                                  "-1",
                                  "2147483648",
                                  "4294967295",
                                  "4611686018427387",
                                  "4611686018427387902",
                                  "-4611686018427387902",
                                  "9223372036854775807",
                                  "-9223372036854775808",
                                  "18446744073709551615",
                                  "1e308",
                                  "1e-320"};
    constexpr const char* kDigits = "0123456789";
    std::mt19937_64 random(seed);
    for (auto left = 1 + random() % 6; left > 0; --left) {
        const std::size_t digit = text.find_first_of(kDigits, random() % (text.size() + 1));
        if (digit == std::string::npos) continue;
        const std::size_t first = text.find_last_not_of(kDigits, digit) + 1;
        text.replace(first, text.find_first_not_of(kDigits, digit) - first,
                     kNumbers[random() % kNumbers.size()]);
    }
    return text;
}

/// Checksums and compression would turn away any plain change, so it changes what a section holds, and seals
/// the file again.
std::string mutatedCapture(std::string_view capture, unsigned seed) {
    std::mt19937_64 random(seed);
    test::RawFile file(capture);
    test::RawSection& section = file.sections[random() % file.sections.size()];
    if (random() % 16 == 0) {
        section.key = file.sections[random() % file.sections.size()].key;
    } else if (!section.change(random, [&](const std::string& message) {
                   return random() % 2 == 0 ? mutated(message) : test::withOneFalseField(message, random);
               })) {
        section.payload = mutated(section.payload);
    }
    return file.bytesWithTrustedIndex();
}

}  // namespace
}  // namespace lanescope::fuzz

extern "C" __attribute__((visibility("default"))) int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                                                             std::size_t size) {
    using namespace lanescope::fuzz;
    takes(chosenTarget(), {reinterpret_cast<const char*>(data), size});
    return 0;
}

extern "C" __attribute__((visibility("default"))) std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data,
                                                                                      std::size_t size,
                                                                                      std::size_t maxSize,
                                                                                      unsigned seed) {
    using namespace lanescope;
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    char* into = reinterpret_cast<char*>(data);
    if (seed % 16 != 0 && test::RawFile::isWhole(input))
        return fuzz::mutatedCapture(input, seed).copy(into, maxSize);
    if (seed % 3 == 0 && input.find('\0') == std::string_view::npos)
        return fuzz::withExtremeNumbers(std::string(input), seed).copy(into, maxSize);
    return LLVMFuzzerMutate(data, size, maxSize);
}
