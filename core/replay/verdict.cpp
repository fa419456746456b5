#include "core/replay/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/base/text.h"
#include "core/replay/argument_names.h"

namespace lanescope::replaying {
namespace {

using interpreter::Fault;
using interpreter::FaultKind;
using Verdict = ReplayResult::Verdict;

constexpr std::size_t kWordsShown = 8;

/// `offset` is that of both pieces in their region, and a multiple of the word size.
void addDifferences(RegionDifference& difference, std::uint64_t offset, ByteView recorded,
                    ByteView replayed) {
    if (std::memcmp(recorded.data(), replayed.data(), recorded.size()) == 0) return;
    for (std::size_t at = 0; at < recorded.size(); at += sizeof(std::uint32_t)) {
        const std::size_t size = std::min(sizeof(std::uint32_t), recorded.size() - at);
        RegionDifference::Word word{.offset = offset + at};
        std::memcpy(&word.recorded, &recorded[at], size);
        std::memcpy(&word.replayed, &replayed[at], size);
        if (word.recorded == word.replayed) continue;
        for (std::size_t i = at; i < at + size; ++i) difference.differingBytes += recorded[i] != replayed[i];
        if (difference.firstWords.size() < kWordsShown) difference.firstWords.push_back(word);
    }
}

std::vector<RegionDifference> compare(const LaunchRun& run, const std::stop_token& stop) {
    const SavedLaunch& saved = run.prepared().saved();
    std::vector<RegionDifference> differences;
    for (const PlacedRegion& region : run.prepared().regions()) {
        if (!region.restored || !region.saved->after) continue;
        RegionDifference difference{.allocation = region.saved->allocation};
        const ByteView replayed = run.contents(region);
        forEachPiece(saved, *region.saved->after, stop, [&](std::uint64_t offset, ByteView recorded) {
            addDifferences(difference, offset, recorded, replayed.subspan(offset, recorded.size()));
        });
        if (difference.differingBytes == 0) continue;
        differences.push_back(std::move(difference));
    }
    if (differences.empty()) return differences;
    const LaunchArguments arguments = saved.readArguments();
    for (RegionDifference& difference : differences)
        difference.name = nameRegion(arguments, difference.allocation);
    return differences;
}

/// What the run depended on that no dump holds, to follow "because".
std::optional<std::string_view> missingInput(const LaunchRun& run) {
    if (run.usedHeap()) return "the kernel calls malloc or new, and the device's heap is not saved";
    if (run.readClock()) return "the kernel reads the clock";
    const PreparedLaunch& prepared = run.prepared();
    const auto isVariable = [](const ElfSymbol& symbol) { return symbol.kind == ElfSymbol::Kind::Variable; };
    if (prepared.saved().loadAddress == 0 &&
        std::ranges::any_of(prepared.code().elf().symbols(), isVariable)) {
        return "the runtime did not say where the code was loaded, so its device globals are not saved";
    }
    return std::nullopt;
}

std::string describePlace(const KernelCode& code, const Fault& fault) {
    std::vector<std::uint64_t> returnAddresses = fault.callStack;
    for (std::uint64_t& address : returnAddresses) address -= code.loadAddress();
    const auto location = code.debugInfo().blame(fault.pc - code.loadAddress(), returnAddresses);
    return fmt::format("at {}, in work-group ({},{},{}), wave {}, lane {}",
                       location ? toText(*location) : fmt::format("'{}'", fault.instruction), fault.group.x,
                       fault.group.y, fault.group.z, fault.wave, fault.lane);
}

}  // namespace

ReplayResult judgeEnded(const LaunchRun& run, const std::stop_token& stop) {
    const SavedLaunch& saved = run.prepared().saved();
    if (!saved.finished && !saved.regions.empty()) {
        return {.message =
                    "The launch ran to its end, but the recording holds no output to compare it with."};
    }
    std::vector<RegionDifference> differences = compare(run, stop);
    if (differences.empty()) {
        return {.verdict = Verdict::Matches,
                .message = "The launch reproduced its recorded output, bit for bit.",
                .matches = true};
    }

    const std::string where =
        differences.front().name +
        (differences.size() == 1 ? "" : " and " + formatCount(differences.size() - 1, "other region"));
    if (const auto cause = missingInput(run)) {
        return {.message = fmt::format("The output in {} cannot be reproduced because {}.", where, *cause)};
    }
    return {.verdict = Verdict::Differs,
            .message = fmt::format("The launch did not reproduce its recorded output in {}.", where),
            .matches = false,
            .differences = std::move(differences)};
}

ReplayResult judgeFault(const LaunchRun& run, const Fault& fault) {
    const PreparedLaunch& prepared = run.prepared();
    const SavedLaunch& saved = prepared.saved();
    const std::string place = describePlace(prepared.code(), fault);
    if (fault.kind == FaultKind::UnknownInstruction || fault.kind == FaultKind::Unsupported) {
        return {.message = fmt::format("The interpreter cannot go on {}. {}", place, fault.description)};
    }

    std::string details = fault.description;
    const bool wild = fault.kind == FaultKind::WildAddress;
    if (wild && fault.address) {
        if (const auto argument =
                blameArgument(saved.readArguments(), saved.launch.arguments, *fault.address)) {
            details += ' ' + *argument;
        }
    }
    // The same code went on in the recording, so there it had memory that the dump lacks.
    if ((wild || fault.kind == FaultKind::BadJump) && saved.finished && !prepared.runsOtherCode()) {
        return {.message = fmt::format("The kernel reaches memory that the dump does not hold, {}. {}", place,
                                       details)};
    }
    return {.verdict = Verdict::Faulted,
            .message = fmt::format("The kernel faulted {}. {}", place, details),
            .matches = saved.finished ? std::optional(false) : std::nullopt};
}

}  // namespace lanescope::replaying
