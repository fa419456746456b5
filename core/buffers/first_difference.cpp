#include "core/buffers/first_difference.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/content_hash.h"
#include "core/base/text.h"
#include "core/buffers/dumped_launch.h"
#include "core/buffers/memory_sweep.h"
#include "core/debuginfo/names.h"

namespace lanescope {
namespace {

constexpr std::size_t kWord = 8;

/// Where Linux puts heaps, mappings and so GPU memory.
bool looksLikeAddress(std::uint64_t word) {
    return word >= 0x5000'0000'0000 && word < 0x8000'0000'0000;
}

/// The allocations that something may have written before a launch. The others hold whatever was there.
class WrittenMemory {
public:
    WrittenMemory(const DumpedLaunch& dumped, const std::stop_token& stop)
        : m_isWritten(dumped.regions.size()) {
        const Trace& trace = *dumped.trace;
        MemorySweep sweep(trace, stop);
        std::set<std::size_t> written;
        const auto add = [&](TrackId process, std::uint64_t address) {
            if (const auto extent = sweep.extentOf(process, {address})) written.insert(extent->allocation);
        };
        const auto onTransfer = [&](const MemoryTransfer& transfer) {
            add(transfer.process, transfer.written.address);
            if (transfer.writesUnknown)
                sweep.forEachHeld(transfer.process, [&](std::size_t it) { written.insert(it); });
        };
        sweep.run(onTransfer, [&](std::uint64_t number, const Launch& launch) {
            const TrackId process = processOf(trace, launch.stream);
            if (number < dumped.number) {
                for (const Allocation& allocation : launch.allocations) add(process, allocation.address);
                return true;
            }
            for (std::size_t i = 0; i < dumped.regions.size(); ++i) {
                const Allocation& allocation = dumped.regions[i].allocation;
                const auto extent = sweep.extentOf(process, {allocation.address});
                const bool isHidden =
                    allocation.kind == MemoryKind::Device || isNamedByHandle(allocation.kind);
                m_isWritten[i] = !isHidden || !extent || written.contains(extent->allocation);
            }
            return false;
        });
    }

    bool holds(const LaunchBuffer& buffer) const { return m_isWritten[buffer.range.region]; }

private:
    std::vector<bool> m_isWritten;
};

/// The same launch in two runs.
class LaunchPair {
public:
    LaunchPair(const DumpedLaunch& one, const DumpedLaunch& other, const DataOptions& options,
               const Progress& progress)
        : m_one(one), m_other(other), m_tolerance(options.tolerance), m_progress(progress) {
        // The others come in the order in which pointers led to them, which is the same in runs that are
        // alike.
        std::vector<const LaunchBuffer*> unnamed;
        for (const LaunchBuffer& buffer : one.buffers) {
            if (!isNamed(one, buffer)) unnamed.push_back(&buffer);
        }
        auto next = unnamed.begin();
        for (const LaunchBuffer& buffer : other.buffers) {
            const auto twin = std::ranges::find_if(one.buffers, [&](const LaunchBuffer& it) {
                return buffer.argument ? it.argument && it.argumentOffset == buffer.argumentOffset
                                       : !it.argument && it.name == buffer.name;
            });
            if (!isNamed(other, buffer)) {
                if (next != unnamed.end()) m_buffers.emplace_back(*next++, &buffer);
            } else if (twin != one.buffers.end()) {
                m_buffers.emplace_back(&*twin, &buffer);
            }
        }
    }

    std::vector<BufferDifference> outputs() const {
        return differences([](const LaunchBuffer&) { return true; }, true);
    }

    std::vector<BufferDifference> inputs() const {
        const WrittenMemory written(m_other, m_progress.stop());
        return differences([&](const LaunchBuffer& buffer) { return written.holds(buffer); }, false);
    }

    std::vector<std::string> settings() const {
        std::vector<std::string> found;
        const auto compare = [&](std::string_view name, const std::string& one, const std::string& other) {
            if (one != other) found.push_back(fmt::format("{}: {} and {}", name, one, other));
        };
        compare("grid", formatDim3(m_one.launch.grid), formatDim3(m_other.launch.grid));
        compare("block", formatDim3(m_one.launch.block), formatDim3(m_other.launch.block));
        const std::vector<ArgumentLeaf> ones = leavesOf(m_one.arguments);
        for (const ArgumentLeaf& leaf : leavesOf(m_other.arguments)) {
            const auto twin = std::ranges::find(ones, leaf.value->offset,
                                                [](const ArgumentLeaf& it) { return it.value->offset; });
            if (twin == ones.end() || isAddress(m_one, *twin->value) || isAddress(m_other, *leaf.value))
                continue;
            // The values, as only one run may know an enumerator's name.
            if (twin->value->scalar != leaf.value->scalar)
                compare(leaf.title(), twin->value->text, leaf.value->text);
        }
        return found;
    }

private:
    static bool isNamed(const DumpedLaunch& launch, const LaunchBuffer& buffer) {
        return buffer.argument || !launch.regionOf(buffer).allocation.name.empty();
    }

    static bool isAddress(const DumpedLaunch& launch, const ArgumentValue& value) {
        using Role = ArgumentValue::Role;
        if (value.kind == ArgumentValue::Kind::Pointer || value.role == Role::Sampler ||
            value.role == Role::Queue)
            return true;
        const std::size_t word = value.offset / kWord * kWord;
        const Bytes& bytes = launch.launch.arguments;
        return (value.kind == ArgumentValue::Kind::Raw || value.size == kWord) &&
               word + kWord <= bytes.size() && looksLikeAddress(loadBits(&bytes[word], kWord));
    }

    /// Whether two words are the same place in each run's memory, or addresses of which nothing more is
    /// known.
    bool areAddresses(std::uint64_t one, std::uint64_t other, bool mayBeAny) const {
        if (one >> 32 == 0 || other >> 32 == 0 || (one | other) >> 48 != 0) return false;
        const auto inOne = regionOf(m_one.regions, one);
        const auto inOther = regionOf(m_other.regions, other);
        if (!inOne || !inOther) return mayBeAny && looksLikeAddress(one) && looksLikeAddress(other);
        if (one - m_one.regions[*inOne].allocation.address ==
            other - m_other.regions[*inOther].allocation.address)
            return true;
        // A pool may hand out its pieces in another order.
        return std::ranges::any_of(m_buffers, [&](const auto& pair) {
            return one - m_one.regionOf(*pair.first).allocation.address - pair.first->range.origin ==
                   other - m_other.regionOf(*pair.second).allocation.address - pair.second->range.origin;
        });
    }

    /// One run's side of a buffer, of which `lead` bytes lie before the pointer.
    struct Side {
        Side(const DumpedLaunch& launch, const LaunchBuffer& buffer, std::uint64_t lead)
            : trace(*launch.trace),
              region(launch.regionOf(buffer)),
              start(buffer.range.origin - lead),
              inputChunks(trace.chunksOf(region.before)),
              outputChunks(trace.chunksOf(region.after.value_or(region.before))) {}

        bool changes(std::uint64_t at, std::uint64_t size) const {
            const std::uint64_t first = (start + at) / kBlobChunkSize;
            const std::uint64_t last = (start + at + size - 1) / kBlobChunkSize;
            return inputChunks[first] != outputChunks[first] || inputChunks[last] != outputChunks[last];
        }

        void read(Blob blob, std::uint64_t at, std::uint64_t size, Bytes& into) const {
            into.resize(size);
            trace.readBlob(blob, start + at, into);
        }

        bool keeps(std::size_t at, std::size_t size) const {
            return std::memcmp(&before[at], &after[at], size) == 0;
        }

        const Trace& trace;
        const DumpRegion& region;
        std::uint64_t start;
        std::vector<std::uint64_t> inputChunks;
        std::vector<std::uint64_t> outputChunks;
        Bytes before;
        Bytes after;
    };

    ElementDifferences compare(const LaunchBuffer& first, const LaunchBuffer& second, bool ofOutputs) const {
        const bool isAligned =
            first.range.origin == second.range.origin && first.range.begin == second.range.begin;
        const std::uint64_t lead = isAligned && ofOutputs ? first.range.origin - first.range.begin : 0;
        const std::uint64_t length = lead + std::min(first.size(), second.size());
        Side one(m_one, first, lead);
        Side other(m_other, second, lead);
        const std::optional<Scalar> scalar = second.range.type.uniformScalar();
        const bool isData = second.typeSource == TypeSource::Declared && scalar &&
                            (isFloating(*scalar) || sizeOf(*scalar) < kWord);
        const auto ignores = [&](std::size_t at, std::size_t size) {
            if (ofOutputs && one.keeps(at, size) && other.keeps(at, size)) return true;
            const Bytes& ones = ofOutputs ? one.after : one.before;
            const Bytes& others = ofOutputs ? other.after : other.before;
            const std::size_t word = at / kWord * kWord;
            return word + kWord <= ones.size() &&
                   areAddresses(loadBits(&ones[word], kWord), loadBits(&others[word], kWord), !isData);
        };

        // Padding is left out, which even a tolerance of nothing does.
        const bool hasPadding = !scalar;
        ElementComparer comparer(second, hasPadding && !m_tolerance ? Tolerance{} : m_tolerance);
        for (std::uint64_t at = 0; at < length; at += kBlobChunkSize) {
            m_progress.reach(0.0);
            const std::uint64_t size = std::min<std::uint64_t>(kBlobChunkSize, length - at);
            if (ofOutputs && !one.changes(at, size) && !other.changes(at, size)) continue;
            for (Side* side : {&one, &other}) {
                if (ofOutputs) side->read(side->region.after.value(), at, size, side->after);
            }
            if (ofOutputs && one.after == other.after) continue;
            for (Side* side : {&one, &other}) side->read(side->region.before, at, size, side->before);
            comparer.add(other.start + at, ofOutputs ? one.after : one.before,
                         ofOutputs ? other.after : other.before, ignores);
        }
        return comparer.result();
    }

    template <class Wanted>
    std::vector<BufferDifference> differences(Wanted isWanted, bool ofOutputs) const {
        std::vector<BufferDifference> found;
        for (const auto& [first, second] : m_buffers) {
            if (!isWanted(*second)) continue;
            ElementDifferences elements = compare(*first, *second, ofOutputs);
            if (elements.count > 0)
                found.push_back({second->name, second->title, second->range.type.name, std::move(elements)});
        }
        return found;
    }

    const DumpedLaunch& m_one;
    const DumpedLaunch& m_other;
    std::optional<Tolerance> m_tolerance;
    Progress m_progress;
    std::vector<std::pair<const LaunchBuffer*, const LaunchBuffer*>> m_buffers;
};

std::string explain(const FirstDifference& first, std::uint64_t skipped) {
    const BufferDifference& output = first.outputs.front();
    std::string message =
        fmt::format("Launch {} ({}) is the first whose output differs: {} of {}.", first.launch,
                    shortKernelName(first.kernel), formatCount(output.elements.count, "value"), output.title);
    if (first.inputsDiffer != true)
        return message + " Its inputs were the same, so the difference arose in it.";
    return message + fmt::format(" Its inputs already differed ({}), so the cause lies in the host's code{}.",
                                 first.inputs.empty() ? first.settings.front() : first.inputs.front().title,
                                 skipped > 0 ? ", or in an earlier launch that was not dumped" : "");
}

bool hasOutput(const Trace& trace, const Launch& launch) {
    const std::optional<Dump> dump = trace.dumpOf(launch);
    return dump && dump->skipped.empty() && std::ranges::all_of(dump->regions, [](const DumpRegion& region) {
               return region.after.has_value();
           });
}

}  // namespace

DataComparison compareData(const Trace& one, const Trace& other, const DataOptions& options,
                           const Progress& progress) {
    DataComparison result;
    const NamedTypes named(other.info(), options.types);
    if (one.dumpCount() == 0 || other.dumpCount() == 0) return result;
    const ArgumentReader oneReader(one);
    const ArgumentReader otherReader(other);
    const std::uint64_t common = std::min(one.launchCount(), other.launchCount());
    for (std::uint64_t number = 0; number < common; ++number) {
        progress.reach(number, common);
        const Launch first = one.launch(number);
        const Launch second = other.launch(number);
        const std::string& kernel = other.kernel(second.kernel).name;
        if (const std::string& earlier = one.kernel(first.kernel).name;
            functionName(earlier) != functionName(kernel)) {
            result.first = {
                .launch = number,
                .kernel = kernel,
                .message = fmt::format(
                    "Launch {} is the first that differs: it runs {} in one, and {} in the other.", number,
                    functionName(earlier), functionName(kernel))};
            return result;
        }
        if (!hasOutput(one, first) || !hasOutput(other, second)) {
            ++result.skipped;
            continue;
        }
        ++result.compared;
        const DumpedLaunch inOne(one, number, oneReader, named);
        const DumpedLaunch inOther(other, number, otherReader, named);
        const LaunchPair pair(inOne, inOther, options, progress.withoutReports());
        FirstDifference found{.launch = number, .kernel = kernel, .outputs = pair.outputs()};
        if (found.outputs.empty()) continue;
        found.settings = pair.settings();
        found.inputs = pair.inputs();
        found.inputsDiffer = !found.settings.empty() || !found.inputs.empty();
        found.message = explain(found, result.skipped);
        result.first = std::move(found);
        return result;
    }
    if (one.launchCount() != other.launchCount()) {
        const Trace& longer = one.launchCount() > common ? one : other;
        result.first = {.launch = common,
                        .kernel = longer.kernel(longer.launch(common).kernel).name,
                        .message = fmt::format("Launch {} is the first that differs: only the {} run has it.",
                                               common, &longer == &one ? "first" : "second")};
    }
    return result;
}

std::string summaryOf(const DataComparison& comparison) {
    const std::string skipped =
        comparison.skipped == 0 ? ""
                                : fmt::format(" {} not dumped in both runs.",
                                              formatCount(comparison.skipped, "launch was", "launches were"));
    if (comparison.first) return comparison.first->message + skipped;
    if (comparison.compared == 0)
        return "No launch is dumped in both runs, so their data was not compared; record them with --dump.";
    return fmt::format("The runs wrote the same data in {}.{}",
                       formatCount(comparison.compared, "launch", "launches"), skipped);
}

}  // namespace lanescope
