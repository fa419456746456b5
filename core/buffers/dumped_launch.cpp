#include "core/buffers/dumped_launch.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/content_hash.h"
#include "core/base/error.h"

namespace lanescope {

std::string whyNotDumped(const Trace& trace, std::uint64_t number, const std::optional<Dump>& dump) {
    if (dump) return dump->skipped;
    const bool choseOthers = trace.dumpCount() > 0 && !trace.info().properties.contains(property::kDumpOnNan);
    return fmt::format("Launch {} was not dumped; record the program again with {}.", number,
                       choseOthers ? "a --dump and --launches that include it" : "--dump");
}

void forEachPiece(const Trace& trace, const DumpRegion& region, std::uint64_t begin, std::uint64_t end,
                  bool onlyChanged, const PieceVisitor& visit, const std::stop_token& stop) {
    const Blob output = region.after.value_or(region.before);
    if (onlyChanged && output == region.before) return;
    const std::vector<std::uint64_t> inputChunks = trace.chunksOf(region.before);
    const std::vector<std::uint64_t> outputChunks = trace.chunksOf(output);
    end = std::min({end, region.before.size, output.size});
    Bytes before;
    Bytes after;
    for (std::uint64_t at = begin; at < end; at = (at / kBlobChunkSize + 1) * kBlobChunkSize) {
        if (stop.stop_requested()) throw Cancelled();
        const bool changed = inputChunks[at / kBlobChunkSize] != outputChunks[at / kBlobChunkSize];
        if (onlyChanged && !changed) continue;
        before.resize(std::min(end - at, kBlobChunkSize - at % kBlobChunkSize));
        trace.readBlob(region.before, at, before);
        after.resize(changed ? before.size() : 0);
        trace.readBlob(output, at, after);
        if (!visit(at, before, changed ? after : before)) return;
    }
}

void checkRegion(const DumpRegion& region) {
    constexpr std::uint64_t kMaxSize = std::uint64_t{1} << 44;
    const Allocation& allocation = region.allocation;
    if (allocation.size == region.before.size &&
        allocation.size == region.after.value_or(region.before).size && allocation.size < kMaxSize) {
        return;
    }
    throw Error(
        fmt::format("The dump is damaged: it has the wrong size for {}.", describeAllocation(allocation)));
}

DumpedLaunch::DumpedLaunch(const Trace& capture, std::uint64_t launchNumber, const ArgumentReader& reader,
                           const NamedTypes& named)
    : trace(&capture), number(launchNumber), launch(capture.launch(launchNumber)) {
    std::optional<Dump> dump = capture.dumpOf(launch);
    if (!dump || !dump->skipped.empty()) throw Error(whyNotDumped(capture, number, dump));
    regions = std::move(dump->regions);
    std::ranges::for_each(regions, checkRegion);
    arguments = reader.read(launch);
    buffers = listBuffers(launch, arguments, kernel().name, regions, named);
}

bool DumpedLaunch::hasOutput() const {
    return std::ranges::all_of(regions, [](const DumpRegion& region) { return region.after.has_value(); });
}

const LaunchBuffer& DumpedLaunch::buffer(const std::string& name) const {
    auto found = std::ranges::find(buffers, name, &LaunchBuffer::name);
    if (found == buffers.end()) {
        found = std::ranges::find_if(buffers, [&](const LaunchBuffer& it) {
            return it.argument && std::to_string(*it.argument) == name;
        });
    }
    if (found != buffers.end()) return *found;
    constexpr std::size_t kMostNames = 16;
    std::string names;
    for (const LaunchBuffer& it : std::span(buffers).first(std::min(buffers.size(), kMostNames)))
        names += fmt::format("{}'{}'", names.empty() ? "" : ", ", it.name);
    throw Error(fmt::format("Launch {} has no buffer '{}'; it has {}.", number, name,
                            names.empty() ? "none" : names));
}

}  // namespace lanescope
