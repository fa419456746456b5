#include "core/checks/launch_checker.h"

#include "core/base/decimal.h"
#include "core/base/grid_order.h"
#include "core/checks/barrier_check.h"
#include "core/checks/bounds_check.h"
#include "core/checks/lifetimes.h"
#include "core/checks/nan_finder.h"
#include "core/checks/race_check.h"
#include "core/checks/uninitialized_check.h"
#include "core/replay/verdict.h"

namespace lanescope::checks {

using interpreter::Fault;
using interpreter::FaultKind;
using namespace replaying;

namespace {

constexpr std::array kInterpretedKinds{Kind::NonFinite,     Kind::OutOfBounds,       Kind::Race,
                                       Kind::Uninitialized, Kind::BarrierDivergence, Kind::UseAfterFree};

/// What the sentences of many launches have in common.
std::string withoutNumbers(std::string sentence) {
    std::erase_if(sentence, isDigit);
    return sentence;
}

}  // namespace

/// One launch on the interpreter.
class LaunchChecker::Run {
public:
    /// Throws Error if it cannot start.
    Run(const Context& context, const DumpedLaunch& dumped, TrackId process)
        : m_in(context),
          m_dumped(dumped),
          m_process(process),
          m_prepared(loadSavedLaunch(context.trace, dumped.number), {.target = {.optimises = false}},
                     context.stop),
          m_watcher(m_prepared),
          m_reporter(dumped, m_watcher, context.results),
          m_run(m_prepared, &m_watcher) {
        m_watcher.watch(m_run.dispatch());
        const CheckOptions& options = context.options;
        if (options.wants(Kind::OutOfBounds)) add<BoundsCheck>();
        if (options.wants(Kind::Race)) add<RaceCheck>(m_prepared);
        if (options.wants(Kind::BarrierDivergence)) add<BarrierCheck>();
        if (options.wants(Kind::Uninitialized) || options.wants(Kind::OutOfBounds)) {
            std::vector<WrittenMemory::View> views;
            views.reserve(dumped.regions.size());
            for (const DumpRegion& region : dumped.regions)
                views.push_back(context.written.viewOf(process, region.allocation));
            add<UninitializedCheck>(std::move(views), options);
            m_seesStores = true;
        }
    }

    /// True if it ended, and all its stores were seen.
    bool run(NanFinder* nans) {
        NanCheck nanCheck;
        if (nans != nullptr) m_watcher.add(nanCheck);
        const Seconds limit = m_in.options.timeLimit;
        const std::optional<Outcome> outcome =
            runWithin(m_run, interpreter::Order::Forward, limit, m_in.stop);
        if (nans != nullptr) nans->trace(nanCheck, m_reporter, m_run);
        if (!outcome) {
            m_reporter.skip(fmt::format(
                "It was checked only as far as it got in {:g} s; give it longer with --time-limit.",
                limit.count()));
            return false;
        }
        if (outcome->fault) {
            judge(*outcome->fault);
            return false;
        }
        m_in.results.countInterpreted();
        return m_seesStores;
    }

private:
    template <class OneCheck, class... Arguments>
    void add(Arguments&&... arguments) {
        m_watcher.add(*m_checks.emplace_back(
            std::make_unique<OneCheck>(m_reporter, std::forward<Arguments>(arguments)...)));
    }

    /// On a real device, an overrun of less than a page mostly goes unnoticed, so the launch did finish.
    bool isOverrun(const Fault& fault) const {
        constexpr std::uint64_t kNear = 1 << 16;
        const PlacedRegion* region = m_prepared.regionNear(fault.address.value_or(0));
        return !m_prepared.saved().emulated && region != nullptr && region->saved->wholeSize == 0 &&
               fault.address.value_or(0) - (region->address - kNear) <
                   region->saved->allocation.size + 2 * kNear;
    }

    void judge(const Fault& fault) {
        const std::optional<std::size_t> freed =
            fault.address ? m_in.sweep.findFreed(m_process, *fault.address) : std::nullopt;
        const bool isOurs =
            fault.kind == FaultKind::UnknownInstruction || fault.kind == FaultKind::Unsupported;
        if (isOurs || (!freed && mayBeUnsaved(m_prepared, fault) && !isOverrun(fault)))
            return m_in.results.skip(m_dumped.number, m_dumped.kernel().name,
                                     judgeFault(m_run, fault).message);

        const Place place{
            m_watcher.siteOf(fault.pc, fault.callStack),
            static_cast<std::uint32_t>(numberInGrid(fault.group, m_run.dispatch().groupCount())),
            static_cast<std::uint8_t>(fault.wave), static_cast<std::uint8_t>(fault.lane)};
        const bool isUseAfterFree = freed && !isOverrunOfLive(fault);
        const Kind kind = isUseAfterFree                      ? Kind::UseAfterFree
                          : fault.kind == FaultKind::Trap     ? Kind::ApiError
                          : fault.kind == FaultKind::Deadlock ? Kind::BarrierDivergence
                                                              : Kind::OutOfBounds;
        m_reporter.skip("It was checked only up to its fault.");
        if (!m_in.options.wants(kind)) return;
        const bool isInGlobal = fault.address && !isUseAfterFree && fault.kind != FaultKind::PrivateOverflow;
        Finding finding = m_reporter.findingAt(
            kind, place, isInGlobal ? std::optional(Location{Space::Global, *fault.address}) : std::nullopt);
        if (isUseAfterFree) {
            const std::size_t position = freed.value_or(0);
            finding.message =
                fmt::format("In {}, it reaches into {}.", m_reporter.nameOf(place),
                            describeFreed(m_in.sweep.allocations()[position], m_dumped.launch.callTime));
            return m_in.results.add(std::move(finding), keyOfUseAfterFree(m_dumped.kernel().name, position));
        }
        finding.message = finding.element
                              ? fmt::format("In {}, it reaches for {}. {}", m_reporter.nameOf(place),
                                            finding.element->name, fault.description)
                              : fmt::format("It faults in {}. {}", m_reporter.nameOf(place),
                                            describeFault(m_prepared, fault));
        m_reporter.report(std::move(finding));
    }

    /// Whether the first address beyond an allocation merely happens to have been another's.
    bool isOverrunOfLive(const Fault& fault) const {
        return fault.address && m_in.sweep.findHeld(m_process, *fault.address - 1).has_value();
    }

    const Context& m_in;
    const DumpedLaunch& m_dumped;
    TrackId m_process;
    PreparedLaunch m_prepared;
    Watcher m_watcher;
    Reporter m_reporter;
    LaunchRun m_run;
    std::vector<std::unique_ptr<Check>> m_checks;
    bool m_seesStores = false;
};

void LaunchChecker::check(std::uint64_t number, const Launch& launch) {
    const Trace& trace = *m_in.trace;
    const TrackId process = processOf(trace, launch.stream);
    bool storesAreKnown = false;
    if (number >= m_in.options.firstLaunch && number <= m_in.options.lastLaunch) {
        const std::optional<Dump> dump = trace.dumpCount() > 0 ? trace.dumpOf(launch) : std::nullopt;
        if (dump && dump->skipped.empty()) {
            storesAreKnown = checkDumped(number, process);
        } else if (dump) {
            m_in.results.skip(number, dump->skipped, dump->skipped);
        } else {
            m_in.results.skip(
                number, "", "It was not dumped, so its data and code were not checked; record with --dump.");
        }
    }
    if (!storesAreKnown) m_in.written.addAllOf(process);
}

bool LaunchChecker::checkDumped(std::uint64_t number, TrackId process) {
    const CheckOptions& options = m_in.options;
    std::optional<DumpedLaunch> dumped;
    std::optional<NanFinder> nans;
    const bool interprets = options.interprets && std::ranges::any_of(kInterpretedKinds, [&](Kind it) {
                                return options.wants(it);
                            });
    bool storesAreKnown = false;
    try {
        dumped.emplace(*m_in.trace, number, m_in.reader, m_types);
        if (options.wants(Kind::NonFinite) && !m_offenders.contains(process))
            nans.emplace(*dumped, m_in.results, m_in.stop);
        if (dumped->kernel().api == Api::Cuda && interprets) {
            m_in.results.skip(
                number, "CUDA",
                "CUDA's code is not interpreted, so accesses, races and barriers were not checked.");
        } else if (interprets) {
            if (const std::string& why = m_in.written.whyUnknown();
                !why.empty() && options.wants(Kind::Uninitialized))
                m_in.results.skip(
                    number, why,
                    "Reads of unwritten global memory were not looked for, because " + why + '.');
            storesAreKnown = Run(m_in, *dumped, process).run(nans ? &*nans : nullptr);
        }
    } catch (const Error& error) {
        m_in.results.skip(number, withoutNumbers(error.what()), error.what());
    }
    if (nans && nans->report()) m_offenders.insert(process);
    return storesAreKnown;
}

}  // namespace lanescope::checks
