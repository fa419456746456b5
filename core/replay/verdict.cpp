#include "core/replay/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/base/text.h"
#include "core/replay/argument_names.h"
#include "core/replay/output_comparison.h"

namespace lanescope::replaying {
namespace {

using interpreter::Fault;
using interpreter::FaultKind;
using Verdict = ReplayResult::Verdict;

bool hasVariables(const ElfFile& elf, bool onlyWritable) {
    return std::ranges::any_of(elf.symbols(), [&](const ElfSymbol& symbol) {
        const auto isWritable = [&](const ElfSegment& it) {
            return it.writable && symbol.address - it.address < it.memorySize;
        };
        return symbol.kind == ElfSymbol::Kind::Variable &&
               (!onlyWritable || std::ranges::any_of(elf.segments(), isWritable));
    });
}

/// What the run depended on that no dump holds, to follow "because".
std::optional<std::string> missingInput(const LaunchRun& run) {
    if (run.usedHeap()) return "the kernel calls malloc or new, and the device's heap is not saved";
    if (run.readClock()) return "the kernel reads the clock";
    const PreparedLaunch& prepared = run.prepared();
    if (prepared.saved().kernel.api == Api::OpenCl) {
        if (hasVariables(prepared.code().elf(), true)) return "the program's global variables are not saved";
    } else if (prepared.saved().loadAddress == 0 && hasVariables(prepared.code().elf(), false)) {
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

ReplayResult judgeEnded(const LaunchRun& run, const ReplayOptions& options, const std::stop_token& stop) {
    const auto read = [&](std::size_t index, std::uint64_t offset,
                          std::size_t size) -> std::optional<ByteView> {
        const PlacedRegion& region = run.prepared().regions()[index];
        return region.restored ? std::optional(run.contents(region).subspan(offset, size)) : std::nullopt;
    };
    return compareOutput(run.prepared().saved(), options, read, missingInput(run), stop);
}

bool mayBeUnsaved(const PreparedLaunch& prepared, const Fault& fault) {
    if (fault.kind != FaultKind::WildAddress && fault.kind != FaultKind::BadJump) return false;
    // The same code went on in the recording, so there it had memory that the dump lacks. But OpenCL's
    // buffers are all there, and its drivers let overruns pass.
    const SavedLaunch& saved = prepared.saved();
    return partlySaved(saved) || (saved.finished && !prepared.isEdited() && saved.kernel.api != Api::OpenCl);
}

std::string describeFault(const PreparedLaunch& prepared, const Fault& fault) {
    if (fault.kind != FaultKind::WildAddress || !fault.address) return fault.description;
    const SavedLaunch& saved = prepared.saved();
    const LaunchArguments arguments = saved.readArguments();
    if (saved.kernel.api != Api::OpenCl) {
        const auto blame = blameArgument(arguments, saved.launch.arguments, *fault.address);
        return blame ? fault.description + ' ' + *blame : fault.description;
    }
    const PlacedRegion* region = prepared.regionNear(*fault.address);
    if (region == nullptr) return fault.description;
    return fmt::format("{} The nearest memory is that of {}.", fault.description,
                       nameRegion(arguments, region->saved->allocation));
}

ReplayResult judgeFault(const LaunchRun& run, const Fault& fault) {
    const PreparedLaunch& prepared = run.prepared();
    const SavedLaunch& saved = prepared.saved();
    const std::string place = describePlace(prepared.code(), fault);
    if (fault.kind == FaultKind::UnknownInstruction || fault.kind == FaultKind::Unsupported) {
        return {.message = fmt::format("The interpreter cannot go on {}. {}", place, fault.description)};
    }

    const std::string details = describeFault(prepared, fault);
    if (mayBeUnsaved(prepared, fault)) {
        const auto cause = partlySaved(saved);
        return {.message = fmt::format("The kernel reaches memory that the dump does not hold{}, {}. {}",
                                       cause ? " (" + *cause + ')' : "", place, details)};
    }
    return {.verdict = Verdict::Faulted,
            .message = fmt::format("The kernel faulted {}. {}", place, details),
            .matches = saved.finished ? std::optional(false) : std::nullopt};
}

}  // namespace lanescope::replaying
