#include "core/replay/saved_launch.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/trace/trace.h"

namespace lanescope {
namespace {

bool hasFinished(const Trace& trace, const Launch& launch, const Dump& dump) {
    if (dump.regions.empty()) return trace.kernelEventOf(launch).has_value();
    return std::ranges::all_of(dump.regions,
                               [](const DumpRegion& region) { return region.after.has_value(); });
}

}  // namespace

SavedLaunch loadSavedLaunch(const std::shared_ptr<const Trace>& trace, std::uint64_t number) {
    SavedLaunch saved{.number = number, .launch = trace->launch(number)};
    saved.kernel = trace->kernel(saved.launch.kernel);

    if (saved.kernel.api != Api::Hip) {
        throw Error(fmt::format("Launch {} was made through {}, and only HIP launches can be run again.",
                                number, toText(saved.kernel.api)));
    }

    std::optional<Dump> dump = trace->dumpOf(saved.launch);
    if (!dump) {
        throw Error(
            fmt::format("Launch {} was not dumped; record the program again with {}.", number,
                        trace->dumpCount() == 0 ? "--dump" : "a --dump and --launches that include it"));
    }
    if (!dump->skipped.empty()) throw Error(dump->skipped);
    if (!saved.launch.argumentsMissing.empty()) throw Error(saved.launch.argumentsMissing);
    const CodeObject* code = trace->codeObject(saved.kernel.codeObject);
    if (code == nullptr) throw Error(fmt::format("The capture does not hold the code of launch {}.", number));

    saved.readArguments = [trace, launch = saved.launch] { return ArgumentReader(*trace).read(launch); };
    saved.codeObject = trace->readBlob(code->image);
    saved.loadAddress = code->loadAddress;
    saved.finished = hasFinished(*trace, saved.launch, *dump);
    saved.emulated = !trace->info().emulatedArch.empty();
    saved.regions = std::move(dump->regions);
    saved.sourceFiles = trace->sourceFiles();
    saved.readBlob = [trace](Blob blob, std::uint64_t offset, std::span<std::byte> into) {
        trace->readBlob(blob, offset, into);
    };
    return saved;
}

}  // namespace lanescope
