#include "core/checks/check.h"

#include "core/checks/collective_faults.h"
#include "core/checks/failed_calls.h"
#include "core/checks/launch_checker.h"
#include "core/checks/lifetimes.h"

namespace lanescope::checks {
namespace {

void noteGaps(const Trace& trace, const CheckOptions& options, Results& results) {
    const CaptureInfo& info = trace.info();
    const bool hasCalls = std::ranges::any_of(
        trace.totals().byName, [](const NameTotals& it) { return it.kind == EventKind::Call; });
    if (!hasCalls)
        results.skip("It holds no calls, so failed calls, leaks and uses after free were not looked for.");
    if (!info.losses.empty()) results.skip("Records were lost, so calls and launches may be missing.");
    if (options.firstLaunch > 0 && options.firstLaunch >= trace.launchCount())
        results.skip(fmt::format("It has no launch {} or later, so no launch's data or code was checked.",
                                 options.firstLaunch));
    if (!options.interprets) results.skip("No launch was run on the interpreter, as asked.");
    if (info.properties.contains(property::kDumpOnNan)) {
        results.skip(
            "It was recorded with --dump-on-nan, which saves only the first launch that makes a NaN or an "
            "infinity.");
    }
}

}  // namespace

std::size_t CheckResult::errorCount() const {
    return static_cast<std::size_t>(std::ranges::count(findings, false, &Finding::isNote));
}

CheckResult checkCapture(const std::shared_ptr<const Trace>& trace, const CheckOptions& options,
                         const Progress& progress) {
    Results results;
    noteGaps(*trace, options, results);
    findCollectiveFaults(*trace, options, results, progress.withoutReports());
    if (options.wants(Kind::ApiError)) findFailedCalls(*trace, results, progress.stop());

    MemorySweep sweep(*trace, progress.stop());
    const ArgumentReader reader(*trace);
    Lifetimes lifetimes(*trace, sweep, reader, options, results);
    WrittenMemory written(*trace, sweep);
    LaunchChecker launches({trace, sweep, reader, written, options, results, progress.stop()});
    sweep.run(
        [&](const MemoryTransfer& transfer) {
            lifetimes.add(transfer);
            written.add(transfer);
        },
        [&](std::uint64_t number, const Launch& launch) {
            progress.reach(number, trace->launchCount());
            launches.check(number, launch);
            lifetimes.add(number, launch);
            return true;
        });
    lifetimes.finish();
    return results.finish();
}

std::string summaryOf(const CheckResult& result, const Trace& trace) {
    const std::size_t errors = result.errorCount();
    const std::size_t notes = result.findings.size() - errors;
    return fmt::format("{}{}. {}: {} scanned for NaNs, {} run on the interpreter.{}",
                       errors == 0 ? "No errors" : formatCount(errors, "error"),
                       notes == 0 ? "" : ", " + formatCount(notes, "note"),
                       formatCount(trace.launchCount(), "launch", "launches"), formatCount(result.scanned),
                       formatCount(result.interpreted),
                       result.ranks == 0 ? ""
                                         : fmt::format(" {} compared across {}.",
                                                       formatCount(result.operations, "collective operation"),
                                                       formatCount(result.ranks, "rank")));
}

}  // namespace lanescope::checks
