#include "core/checks/lifetimes.h"

#include "core/numbers/scalar.h"

namespace lanescope::checks {
namespace {

constexpr std::uint32_t kWord = 8;

}  // namespace

std::string describeFreed(const AllocationLifetime& freed, Time now) {
    return fmt::format("{} ({}), which was freed {} earlier", describeAllocation(freed.allocation),
                       formatBytes(freed.allocation.size), formatDuration(now - freed.freed.value_or(now)));
}

std::string keyOfUseAfterFree(const std::string& kernel, std::size_t allocation) {
    return fmt::format("{} {}", allocation, kernel);
}

std::optional<SourceLocation> callSiteOf(const Trace& trace, const Launch& launch) {
    const HostFrame* site = trace.callStack(launch.stack).callSite();
    return site != nullptr && site->line != 0 ? std::optional(SourceLocation{site->file, site->line})
                                              : std::nullopt;
}

void Lifetimes::add(const MemoryTransfer& transfer) {
    if (!m_options.wants(Kind::UseAfterFree)) return;
    for (const auto& [place, verb] : {std::pair(&transfer.written, "writes to"),
                                      {&transfer.read, "reads from"},
                                      {&transfer.freed, "frees"}}) {
        // The host may since have been given the same addresses.
        const auto freed =
            place->isOnDevice ? m_sweep.findFreed(transfer.process, place->address) : std::nullopt;
        const std::optional<PlacedEvent> call = freed ? m_trace.event(transfer.call) : std::nullopt;
        // A free that succeeds was of memory that the recorder did not see being made.
        if (!call || (place == &transfer.freed && !transfer.failed)) continue;
        const std::string name(m_trace.text(call->name));
        m_results.add({.kind = Kind::UseAfterFree,
                       .message = fmt::format("{} {} {}.", name, verb,
                                              describeFreed(m_sweep.allocations()[*freed], transfer.time)),
                       .call = transfer.call},
                      name);
    }
}

bool Lifetimes::mayHoldFreed(TrackId process, ByteView arguments) const {
    for (std::size_t at = 0; at + kWord <= arguments.size(); at += kWord) {
        if (m_sweep.findFreed(process, loadBits(&arguments[at], kWord))) return true;
    }
    return false;
}

void Lifetimes::add(std::uint64_t number, const Launch& launch) {
    const TrackId process = processOf(m_trace, launch.stream);
    for (const Allocation& allocation : launch.allocations) {
        const auto held = m_sweep.findHeld(process, allocation.address);
        if (held && !m_sweep.allocations()[*held].freed) m_lastUses[*held] = number;
    }
    if (!m_options.wants(Kind::UseAfterFree) || !mayHoldFreed(process, launch.arguments)) return;

    const LaunchArguments arguments = m_reader.read(launch);
    const std::string& kernel = m_trace.kernel(launch.kernel).name;
    for (const ArgumentLeaf& leaf : leavesOf(arguments)) {
        // Within a struct of unknown layout, a stale address may be mere padding.
        const ArgumentValue& value = *leaf.value;
        const bool isPointer = value.kind == ArgumentValue::Kind::Pointer ||
                               (leaf.isWholeArgument && value.kind == ArgumentValue::Kind::Raw);
        if (!isPointer || value.target || value.size != kWord) continue;
        const std::uint64_t pointer = loadBits(&launch.arguments[value.offset], kWord);
        const std::optional<std::size_t> freed = m_sweep.findFreed(process, pointer);
        // The end of one allocation may be the start of another.
        if (!freed || m_sweep.findHeld(process, pointer - 1)) continue;
        m_results.add({.kind = Kind::UseAfterFree,
                       .message = fmt::format("Its {} points into {}.", leaf.title(),
                                              describeFreed(m_sweep.allocations()[*freed], launch.callTime)),
                       .launch = number,
                       .kernel = kernel,
                       .location = callSiteOf(m_trace, launch)},
                      keyOfUseAfterFree(kernel, *freed));
    }
}

void Lifetimes::finish() {
    constexpr std::size_t kMostListed = 8;
    if (!m_options.wants(Kind::Leak) || m_sweep.allocations().empty()) return;
    if (m_trace.info().ending.kind != Ending::Kind::Exit)
        return m_results.skip(
            "The program did not exit by itself, so memory that it still held is not called a leak.");

    std::vector<std::size_t> held;
    for (std::size_t position = 0; position < m_sweep.allocations().size(); ++position) {
        const AllocationLifetime& it = m_sweep.allocations()[position];
        if (!it.freed && it.allocation.name.empty() && it.allocation.kind != MemoryKind::Global &&
            it.allocation.parent == 0)
            held.push_back(position);
    }
    const auto sizeAt = [&](std::size_t position) { return m_sweep.allocations()[position].allocation.size; };
    std::ranges::stable_sort(held, std::greater(), sizeAt);
    std::uint64_t restBytes = 0;
    for (std::size_t i = 0; i < held.size(); ++i) {
        if (i >= kMostListed) {
            restBytes += sizeAt(held[i]);
            continue;
        }
        const Allocation& allocation = m_sweep.allocations()[held[i]].allocation;
        Finding finding{.kind = Kind::Leak,
                        .isNote = true,
                        .message = fmt::format("The program still held {} ({}) when it exited.",
                                               describeAllocation(allocation), formatBytes(allocation.size))};
        if (const auto use = m_lastUses.find(held[i]); use != m_lastUses.end()) {
            const Launch launch = m_trace.launch(use->second);
            finding.message += " This launch was the last to be given it.";
            finding.launch = use->second;
            finding.kernel = m_trace.kernel(launch.kernel).name;
            finding.location = callSiteOf(m_trace, launch);
        }
        m_results.add(std::move(finding), std::to_string(i));
    }
    if (held.size() <= kMostListed) return;
    m_results.add({.kind = Kind::Leak,
                   .isNote = true,
                   .message = fmt::format("It also held {}, of {} in all.",
                                          formatCount(held.size() - kMostListed, "smaller allocation"),
                                          formatBytes(restBytes))},
                  "rest");
}

}  // namespace lanescope::checks
