// piglit_runner PROCESSOR WAVE_SIZE CACHE FILE...: runs piglit's OpenCL program tests on the interpreter, as
// a replay does, and prints a line for each case. Compiled code is kept in the folder CACHE.

#include <fmt/core.h>

#include <map>

#include "core/base/content_hash.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/compile/compilers.h"
#include "core/replay/launch_run.h"
#include "tests/conformance/piglit_file.h"

namespace lanescope::test {
namespace {

namespace fs = std::filesystem;
using namespace replaying;

Bytes codeOf(const PiglitFile& file, const OpenClTarget& target, const fs::path& cache) {
    const fs::path kept = cache / fmt::format("{}-{}-{:x}.co", target.architecture, target.waveSize,
                                              ContentHash::of(file.source + file.options).low);
    if (fs::exists(kept)) return readFile(kept);
    const OpenClUnit unit{.fileName = "test.cl", .source = file.source, .options = file.options};
    Bytes code = compileOpenClForAmd({&unit, 1}, target);
    writeFile(kept, code);
    return code;
}

/// A case as a capture would hold it.
class CaseAsLaunch {
public:
    CaseAsLaunch(const PiglitCase& test, const Bytes& code) {
        saved.kernel = {.mangledName = test.kernel, .name = test.kernel, .api = Api::OpenCl};
        saved.kernel.parameters.emplace();
        saved.codeObject = code;
        saved.readBlob = [this](Blob blob, std::uint64_t offset, std::span<std::byte> into) {
            std::ranges::copy(ByteView(m_contents.at(blob.number)).subspan(offset, into.size()),
                              into.begin());
        };
        const Dim3 items = test.globalSize;
        saved.launch.range = {
            {items.x, items.y, items.z},
            {test.offset.x, test.dimensions > 1 ? test.offset.y : 0, test.dimensions > 2 ? test.offset.z : 0},
            test.dimensions};
        saved.launch.workItems = items;
        saved.launch.block = test.localSize;
        saved.launch.grid = {1, 1, 1};

        std::map<std::size_t, PiglitValue> arguments;
        for (const PiglitValue& output : test.outputs)
            (arguments[output.argument] = output).bytes.assign(output.size, std::byte{0xCD});
        for (const PiglitValue& input : test.inputs) arguments[input.argument] = input;
        const KernelCode kernel(code, test.kernel, kSpareCodeAddress);
        for (const auto& [index, value] : arguments) add(value, kernel.kernel().arguments.at(index));
    }

    SavedLaunch saved;
    /// By argument.
    std::map<std::size_t, std::size_t> regions;

private:
    void add(const PiglitValue& value, const ArgumentSlot& slot) {
        Bytes& all = saved.launch.arguments;
        const bool isLocal = slot.addressSpace == "local";
        const std::uint64_t word = isLocal               ? value.size
                                   : value.bytes.empty() ? 0
                                                         : (value.argument + 1) << 20;
        const ByteView bytes = value.isBuffer ? std::as_bytes(std::span(&word, 1)) : ByteView(value.bytes);
        saved.kernel.parameters->push_back({.kind = isLocal          ? ParameterKind::Local
                                                    : value.isBuffer ? ParameterKind::Global
                                                                     : ParameterKind::Value,
                                            .offset = static_cast<std::uint32_t>(all.size()),
                                            .size = static_cast<std::uint32_t>(bytes.size())});
        all.insert(all.end(), bytes.begin(), bytes.end());
        if (!value.isBuffer || isLocal || word == 0) return;
        regions[value.argument] = saved.regions.size();
        saved.regions.push_back(
            {{word, value.size, MemoryKind::Buffer}, {.number = m_contents.size(), .size = value.size}});
        m_contents.push_back(value.bytes);
    }

    std::vector<Bytes> m_contents;
};

/// Empty if it passes.
std::string failureOf(const PiglitCase& test, const Bytes& code, bool isStrict) {
    const CaseAsLaunch launch(test, code);
    const PreparedLaunch prepared(launch.saved, {}, {});
    const LaunchRun run(prepared);
    const auto outcome = runWithin(run, interpreter::Order::Forward, Seconds(20), {});
    if (!outcome) return "it did not end";
    if (outcome->fault) return outcome->fault->description + ' ' + outcome->fault->instruction;
    for (const PiglitValue& output : test.outputs) {
        std::string mismatch = output.mismatchWith(
            run.contents(prepared.regions()[launch.regions.at(output.argument)]), isStrict);
        if (!mismatch.empty()) return mismatch;
    }
    return {};
}

void runFile(const fs::path& path, const OpenClTarget& target, const fs::path& cache) {
    const std::optional<PiglitFile> file = readPiglitFile(path);
    if (!file || file->cases.empty()) return;
    const Bytes code = codeOf(*file, target, cache);
    for (const PiglitCase& test : file->cases) {
        std::string failure;
        const char* verdict = "fail";
        try {
            failure = failureOf(test, code, true);
            verdict = failure.empty() ? "pass" : failureOf(test, code, false).empty() ? "lenient" : verdict;
        } catch (const std::exception& error) {
            failure = error.what();
        }
        fmt::print("{}\t{}\t{}\t{}\n", verdict, path.filename().string(), test.name, failure);
    }
}

}  // namespace
}  // namespace lanescope::test

int main(int argc, char** argv) {
    using namespace lanescope;
    if (argc < 5) {
        std::fputs("Usage: piglit_runner PROCESSOR WAVE_SIZE CACHE FILE...\n", stderr);
        return 2;
    }
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    for (const char* path : std::span(argv, argc).subspan(4)) {
        try {
            test::runFile(
                path, {.architecture = argv[1], .waveSize = argv[2] == std::string_view("32") ? 32U : 64U},
                argv[3]);
        } catch (const std::exception& error) {
            std::printf("unbuilt\t%s\t\t%s\n", path, error.what());
        }
    }
}
