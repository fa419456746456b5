#include "core/checks/barrier_check.h"

namespace lanescope::checks {
namespace {

using interpreter::firstLane;

std::uint64_t keyOf(Site site, std::uint32_t wave) {
    return std::uint64_t{site} << 32 | wave;
}

}  // namespace

void BarrierCheck::beginGroup(const Step& step) {
    m_groups[step] = {std::vector<WaveState>(step.group->waves().size())};
}

void BarrierCheck::beforeInstruction(const Step& step) {
    if (step.role.kind != InstructionRole::Kind::Barrier || step.exec == 0) return;
    GroupState& group = m_groups[step];
    WaveState& wave = group.waves[step.wave->index];
    const Place here = step.place(firstLane(step.exec));
    wave.accesses.clear();
    if (++wave.barriers > group.barriers) {
        // A wave that has not ended yet may still do so without arriving.
        const auto endedThere = [&](const WaveState& it) { return it.barriers + 1 == group.barriers; };
        if (std::ranges::none_of(group.waves, endedThere)) group.missed.erase(group.barriers - 1);
        group.missed[group.barriers++] = here.site;
        group.barrier = here;
    } else if (here.site != group.barrier.site &&
               m_reporter.isNew(Kind::BarrierDivergence, here.site, group.barrier.site)) {
        report(here, group.barrier.site, "waits at another one, at " + m_reporter.nameOf(here.site));
    }

    if (const LaneMask back = wave.absent & step.exec; back != 0)
        report(step.place(firstLane(back)), wave.missed, "goes on to another barrier");
    const LaneMask absent =
        interpreter::kAllLanes >> (interpreter::kMaxLanes - step.wave->usedLanes) & ~step.exec;
    if (absent == 0) return;
    if (m_reporter.isOpenCl()) return report(step.place(firstLane(absent)), here.site, "does not");
    if (std::exchange(wave.absent, absent) == 0) wave.missed = here.site;
}

void BarrierCheck::beforeAccess(const Step& step, const MemoryAccess& access) {
    if (access.space == Space::Private || access.offsets == nullptr) return;
    GroupState& group = m_groups[step];
    WaveState& wave = group.waves[step.wave->index];
    // Lanes that are about to return may do some last work of their own.
    if ((wave.absent & access.lanes) != 0 && (~wave.absent & access.lanes) != 0)
        report(step.place(firstLane(wave.absent & access.lanes)), wave.missed, "skips it and goes on");
    if (group.waves.size() == 1 || m_reporter.isOpenCl()) return;
    const Site site = step.place(0).site;
    if (std::ranges::find(wave.accesses, site) != wave.accesses.end()) return;
    wave.accesses.push_back(site);
    group.firstSeen.try_emplace(keyOf(site, step.wave->index), wave.barriers);
}

void BarrierCheck::endGroup(const Step& step) {
    const GroupState& group = m_groups[step];
    const auto furthest = static_cast<std::uint32_t>(
        std::ranges::max_element(group.waves, {}, &WaveState::barriers) - group.waves.begin());
    for (std::uint32_t index = 0; index < group.waves.size(); ++index) {
        const WaveState& wave = group.waves[index];
        if (wave.barriers == group.barriers) continue;
        const auto liesBehind = [&](Site site) {
            const auto seen = group.firstSeen.find(keyOf(site, furthest));
            return seen != group.firstSeen.end() && seen->second > wave.barriers;
        };
        const Place absent{0, step.groupNumber, static_cast<std::uint8_t>(index)};
        if (m_reporter.isOpenCl()) {
            report(absent, group.missed.at(wave.barriers), "does not");
        } else if (std::ranges::any_of(wave.accesses, liesBehind)) {
            report(absent, group.missed.at(wave.barriers), "skips it and goes on");
        }
    }
}

void BarrierCheck::report(const Place& absent, Site barrier, std::string_view what) {
    if (!m_reporter.isNew(Kind::BarrierDivergence, barrier)) return;
    const Place place{barrier, absent.group, absent.wave, absent.lane};
    Finding finding = m_reporter.findingAt(Kind::BarrierDivergence, place);
    finding.message =
        fmt::format("Only some work-items reach this barrier: {} {}.", m_reporter.nameOf(place), what);
    m_reporter.report(std::move(finding));
}

}  // namespace lanescope::checks
