// libFuzzer's entry points. FUZZ_TARGET names the target; run.py sets it.

#include <algorithm>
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
    if (seed % 16 == 0 || !test::RawFile::isWhole(input)) return LLVMFuzzerMutate(data, size, maxSize);
    const std::string capture = fuzz::mutatedCapture(input, seed);
    return capture.copy(reinterpret_cast<char*>(data), maxSize);
}
