#pragma once

#include <array>
#include <deque>
#include <map>

#include "core/import/atp/contents.h"

namespace lanescope::atp {

/// Record::kNoTime for 0, which never arrived, and for a number too large to be a time. Nothing for no
/// number.
std::optional<Time> parseTime(std::string_view word);

/// OpenCL's commands, and HSA's packets and copies.
class DeviceWork {
public:
    /// Once the header is among the assembler's properties.
    DeviceWork(const Contents& contents, TrackId process, import::Assembler& assembler,
               const Progress& progress);

    /// `columns` follow the call's own four. Returns the correlation of its work; 0 if they hold none.
    std::uint64_t addOfCall(const Record& call, std::string_view columns);
    void addPacket(std::string_view line);

private:
    /// Queued, submitted, started and ended.
    using CommandTimes = std::array<Time, 4>;

    std::uint64_t addCommand(const Record& call, std::string_view columns);
    std::uint64_t addTransfer(const Record& call, std::string_view columns);
    void readCommandTimes(std::string_view text, const Progress& progress);
    std::string_view takeDeviceName(std::string_view& columns, EventKind kind);
    TrackId deviceNamed(std::string_view name, std::string_view handle = {});

    import::Assembler& m_assembler;
    TrackId m_process;
    bool m_isOfFragments;
    TextMap<std::deque<CommandTimes>> m_timesOfEvent;
    /// By thread id and the copy's.
    std::map<std::pair<std::int64_t, std::string_view>, TimeRange> m_copyTimes;
    /// Those that fill their column, spelt as they are there.
    std::vector<std::string> m_longDeviceNames;
    TextMap<TrackId> m_devices;
    std::int64_t m_workCount = 0;
    Fields m_fields;
};

}  // namespace lanescope::atp
