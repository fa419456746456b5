// The targets that take text.

#include "core/arguments/opencl_types.h"
#include "core/base/deadline.h"
#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/clsource/preprocessor.h"
#include "core/console/console.h"
#include "core/debuginfo/mangled_types.h"
#include "core/debuginfo/names.h"
#include "core/live/mi_values.h"
#include "core/replay/saved_launch.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/targets.h"
#include "tests/support/paths.h"

namespace lanescope::fuzz {
namespace {

/// `diverge` of the console's tests, in two work-groups of two waves.
SavedLaunch divergingLaunch() {
    static const Bytes code = readFile(test::buildPath("tests/code/fuzz_console.co"));
    static constexpr std::uint64_t kAddress = 0x7f00'0000'0000;
    constexpr std::uint64_t kSize = 1024;
    const ByteView pointer = std::as_bytes(std::span(&kAddress, 1));
    return {.launch = {.grid = {2, 1, 1}, .block = {69, 1, 1}, .arguments = {pointer.begin(), pointer.end()}},
            .kernel = {.mangledName = "_Z7divergePi", .name = "diverge(int*)"},
            .codeObject = code,
            .loadAddress = 0x7e00'0000'0000,
            .regions = {{{kAddress, kSize, MemoryKind::Device, 1}, Blob{0, kSize}, Blob{0, kSize}}},
            .finished = true,
            .readBlob = [](Blob, std::uint64_t, std::span<std::byte> into) {
                std::ranges::fill(into, std::byte{});
            }};
}

}  // namespace

void feedConsole(std::string_view input) {
    const auto session = openLaneSession(divergingLaunch());
    Console console(*session);
    const Deadline deadline(kPatience);
    while (!input.empty() && !deadline.stop().stop_requested()) {
        const std::string_view line = takeUpTo(input, '\n');
        console.complete(line);
        console.execute(line, deadline.stop());
    }
}

void feedExpression(std::string_view input) {
    // No expression can change it, so one session serves them all.
    static const auto session = [] {
        auto opened = openLaneSession(divergingLaunch());
        Console console(*opened);
        for (const char* command : {"break 12", "continue"}) console.execute(command);
        return opened;
    }();
    Console console(*session);
    for (const char* command : {"print", "x", "whatis"}) console.execute(command + std::string(input));
}

void feedDebuggerOutput(std::string_view input) {
    while (!input.empty()) {
        const live::MiValue record = live::parseMiRecord(takeUpTo(input, '\n')).value;
        live::stopIn(record);
        live::dim3In(record.text);
        for (const live::MiValue& member : record.items) {
            live::placeIn(member);
            live::readingOf(member.text);
            live::variablesIn(member);
            live::breakpointIn(member);
            live::codeIn(member);
        }
    }
}

void feedOpenClSource(std::string_view input) {
    const clsource::BuildOptions options = clsource::parseBuildOptions(takeUpTo(input, '\n'));
    const clsource::SourceFile source{"", std::string(input)};
    // It is its own only header.
    clsource::Preprocessor preprocessor(options, [&](const clsource::Include& include) {
        return include.name == "self" ? &source : nullptr;
    });
    const clsource::Tokens tokens = preprocessor.run(source);
    OpenClTypes types;
    types.addDeclarations(tokens);
    for (const clsource::Token& token : std::span(tokens).first(std::min<std::size_t>(tokens.size(), 100)))
        types.find(std::string(token.text), OpenClTypes::kAnySize);
}

void feedSymbol(std::string_view input) {
    shortKernelName(demangle(input));
    namesFunction("kernel", input);
    parametersFromMangledName(input);
}

}  // namespace lanescope::fuzz
