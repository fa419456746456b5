#include "core/checks/race_check.h"

namespace lanescope::checks {
namespace {

/// They take about 1.5 GiB.
constexpr std::uint64_t kMostCells = 32 << 20;

/// Whether a lane's store leaves these bytes as they are.
bool storesSame(const Step& step, const MemoryAccess& access, unsigned lane, std::uint64_t address,
                std::uint64_t size) {
    std::array<std::byte, 4> present{};
    const ByteView lds = step.group->lds();
    if (access.space == Space::Global) {
        step.watcher->dispatch().memory().read(address, std::span(present).first(size));
    } else if (address + size <= lds.size()) {
        std::memcpy(present.data(), &lds[address], size);
    }
    const std::uint64_t within = address - access.addressOf(lane);
    const std::uint32_t word = access.data[within / 4][lane] >> within % 4 * 8;
    return std::memcmp(&word, present.data(), size) == 0;
}

bool storeAlike(const MemoryAccess& access, unsigned lane, unsigned other, std::uint64_t address,
                std::uint64_t size) {
    const auto stored = [&](unsigned which) {
        const std::uint64_t within = address - access.addressOf(which);
        return access.data[within / 4][which] >> within % 4 * 8 << (32 - 8 * size);
    };
    return stored(lane) == stored(other);
}

}  // namespace

RaceCheck::RaceCheck(Reporter& reporter, const replaying::PreparedLaunch& prepared)
    : m_reporter(reporter),
      m_lanesMayRace(prepared.isRecompiled() &&
                     prepared.code().kernel().maxWorkGroupSize > prepared.code().kernel().waveSize) {
    for (const DumpRegion& region : prepared.saved().regions)
        m_changes.push_back(region.after != region.before);
}

void RaceCheck::beginGroup(const Step& step) {
    m_groups[step] = {.lds = std::vector<Page>(step.group->lds().size() / Page::kSize + 1),
                      .waits = std::vector<bool>(step.group->waves().size())};
}

void RaceCheck::beforeInstruction(const Step& step) {
    GroupState& group = m_groups[step];
    // The first wave to go on shows that all have arrived.
    if (group.isAtBarrier && group.waits[step.wave->index]) {
        group.barrierTime = m_time;
        group.isAtBarrier = false;
        std::fill(group.waits.begin(), group.waits.end(), false);
    }
    if (step.role.kind == InstructionRole::Kind::Barrier)
        group.isAtBarrier = group.waits[step.wave->index] = true;
    if (step.role.kind == InstructionRole::Kind::GridSync)
        group.horizon = m_signalled[step.groupNumber] = m_time;
}

RaceCheck::Page* RaceCheck::pageOf(GroupState& group, Space space, std::uint64_t address) {
    const std::uint64_t number = address / Page::kSize;
    Page* page = nullptr;
    if (space == Space::Shared) {
        page = number < group.lds.size() ? &group.lds[number] : nullptr;
    } else if (m_lastPage.second != nullptr && m_lastPage.first == number) {
        return m_lastPage.second;
    } else if (m_cellCount < kMostCells || m_pages.contains(number)) {
        page = &m_pages[number];
        m_lastPage = {number, page};
        m_cellCount += page->cells.empty() ? Page::kSize / page->cellSize : 0;
    } else if (m_reporter.isNew(Kind::Race, 0)) {
        m_reporter.skip(
            "It touches too much memory, so races were looked for only in the part that it reached first.");
    }
    if (page != nullptr && page->cells.empty()) page->cells.resize(Page::kSize / page->cellSize);
    return page;
}

void RaceCheck::beforeAccess(const Step& step, const MemoryAccess& access) {
    if (access.space == Space::Private) return;
    GroupState& group = m_groups[step];
    const bool isAtomic = access.kind == MemoryAccess::Kind::Atomic;
    Stamp now{.time = ++m_time, .wave = step.wave->index, .group = step.groupNumber};
    now.action = isAtomic ? (step.role.accumulates && !step.op->transfer.polls ? Action::Sum : Action::Atomic)
                          : (access.kind == MemoryAccess::Kind::Store ? Action::Write : Action::Read);
    if (isAtomic) m_signalled[step.groupNumber] = m_time;

    interpreter::forEachLane(access.lanes, [&](unsigned lane) {
        const std::uint64_t start = access.addressOf(lane);
        if (access.space == Space::Global) {
            const std::optional<std::size_t> region = step.watcher->regionAt(start);
            // A lock or a counter may well end as it began.
            if (!region || !(m_changes[*region] || isAtomic || step.op->transfer.polls)) return;
        }
        if (now.site == 0) now.site = step.place(lane).site;
        now.lane = lane;
        for (std::uint64_t address = start; address < start + access.size;) {
            Page* page = pageOf(group, access.space, address);
            if (page == nullptr) return;
            if (page->cellSize == 4 && (start | access.size) % 4 != 0) {
                std::vector<Cell> bytes(Page::kSize);
                for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = page->cells[i / 4];
                m_cellCount += access.space == Space::Global ? bytes.size() - page->cells.size() : 0;
                *page = {1, std::move(bytes)};
            }
            const std::uint64_t within = address % Page::kSize;
            touch(step, access, group, now, page->cells[page->cellSize == 4 ? within / 4 : within], address,
                  page->cellSize);
            address += page->cellSize;
        }
    });
}

bool RaceCheck::conflicts(const GroupState& group, const Stamp& earlier, const Stamp& now) const {
    if (earlier.time == 0) return false;
    if (earlier.group == now.group) {
        if (earlier.time <= group.barrierTime) return false;
        if (earlier.wave == now.wave)
            return earlier.lane != now.lane && (m_lanesMayRace || earlier.time == now.time);
    }
    if (earlier.time > group.horizon) return true;
    const auto signal = m_signalled.find(earlier.group);
    return signal == m_signalled.end() || signal->second < earlier.time;
}

void RaceCheck::touch(const Step& step, const MemoryAccess& access, GroupState& group, const Stamp& now,
                      Cell& cell, std::uint64_t address, std::uint64_t size) {
    const Stamp write = cell.write;
    const Location location{access.space, address};
    if (step.op->transfer.polls && write.time != 0 && (write.group != now.group || write.wave != now.wave)) {
        group.horizon = std::max<std::uint64_t>(group.horizon, write.time);
        // A flag that a plain store has set is a signal too.
        if (now.action == Action::Read)
            m_signalled[write.group] = std::max<std::uint64_t>(m_signalled[write.group], write.time);
    }

    if (now.action == Action::Read) {
        if (step.op->transfer.polls) return;
        // A loop around compare-and-swap starts with a plain read, and so does a test before atomicMax.
        if (write.action != Action::Atomic && conflicts(group, write, now)) report(write, now, location);
        const auto distance = [&](const Stamp& it) {
            return it.time == 0                   ? 0
                   : it.group != now.group        ? 4
                   : it.time <= group.barrierTime ? 0
                   : it.wave != now.wave          ? 3
                   : it.lane != now.lane          ? 2
                                                  : 0;
        };
        if (distance(cell.read) > distance(cell.otherRead)) cell.otherRead = cell.read;
        cell.read = now;
        return;
    }

    const bool meetsWrite =
        (now.action == Action::Write || write.action == Action::Write) && conflicts(group, write, now);
    const Stamp* reader = now.action == Action::Atomic            ? nullptr
                          : conflicts(group, cell.read, now)      ? &cell.read
                          : conflicts(group, cell.otherRead, now) ? &cell.otherRead
                                                                  : nullptr;
    if (meetsWrite || reader != nullptr) {
        // Where many work-items set a flag to one value, any order gives the same.
        const bool isHarmless =
            now.action == Action::Write &&
            (write.time == now.time
                 ? storeAlike(access, now.lane, write.lane, address, size)
                 : write.action != Action::Sum && storesSame(step, access, now.lane, address, size));
        if (!isHarmless) report(meetsWrite ? write : *reader, now, location);
    }
    cell.write = now;
}

void RaceCheck::report(const Stamp& earlier, const Stamp& now, Location location) {
    if (!m_reporter.isNew(Kind::Race, earlier.site, now.site)) return;
    const auto placeOf = [](const Stamp& it) {
        return Place{it.site, it.group, static_cast<std::uint8_t>(it.wave),
                     static_cast<std::uint8_t>(it.lane)};
    };
    const auto verbOf = [](const Stamp& it) {
        return it.action == Action::Read    ? "reads"
               : it.action == Action::Write ? "writes"
                                            : "atomically changes";
    };
    // The read is where a barrier is missed, whichever ran first.
    const bool swaps = earlier.action == Action::Read;
    const Stamp& one = swaps ? earlier : now;
    const Stamp& other = swaps ? now : earlier;
    Finding finding = m_reporter.findingAt(Kind::Race, placeOf(one), location);
    finding.otherLocation = m_reporter.lineOf(other.site);
    finding.message = fmt::format(
        "In {}, it {} {}, which {} {} at {}. {}", m_reporter.nameOf(placeOf(one)), verbOf(one),
        m_reporter.nameOf(location), m_reporter.nameOf(placeOf(other)), verbOf(other),
        m_reporter.nameOf(other.site),
        one.group == other.group ? "No barrier lies between the two." : "Nothing orders two work-groups.");
    m_reporter.report(std::move(finding));
}

}  // namespace lanescope::checks
