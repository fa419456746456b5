#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/progress.h"
#include "core/exchange/fields.h"
#include "core/trace/event.h"
#include "core/trace/external_sorter.h"

namespace lanescope::import {

class Assembler;

/// Pairs the beginnings and ends of slices, which come in any order. On each lane they nest.
class SlicePairer {
public:
    struct Slice {
        std::uint64_t lane;
        Time start;
        Time end;
        /// It never ended, and is given the trace's last time.
        bool isUnfinished;
        /// Those of the beginning, and then any others that the end has.
        Fields& fields;
    };

    /// A lane is any number.
    void begin(std::uint64_t lane, Time time, FieldSpan fields);
    void end(std::uint64_t lane, Time time, FieldSpan fields);
    void instant(std::uint64_t lane, Time time, FieldSpan fields);

    /// Counts the ends that have no beginning as skipped. Throws Error or Cancelled.
    void finish(Assembler& assembler, const Progress& progress,
                const std::function<void(const Slice&)>& visit);

private:
    enum class Type : std::uint8_t { End, Begin, Instant, EndOfEmpty };

    struct Mark {
        std::uint64_t lane;
        Type type;
        Time time;
        /// For a beginning, the end that the file has right after it. The longer slice is the outer one.
        Time likelyEnd;
        std::uint64_t sequence;

        bool operator<(const Mark& other) const;
    };

    /// What the file last had for a lane.
    struct Lane {
        std::optional<Mark> heldBegin;
        std::string heldFields;
        Time time = kMinTime;
        /// How many slices that began at `time` have not ended.
        std::uint64_t openAtTime = 0;
    };

    Lane& advance(std::uint64_t lane, Time time);
    void release(Lane& lane);
    void add(const Mark& mark, FieldSpan fields);

    std::unordered_map<std::uint64_t, Lane> m_lanes;
    std::size_t m_lanesKept = 0;
    ExternalSorter<Mark> m_marks{std::size_t{128} << 20};
    std::uint64_t m_sequence = 0;
    Time m_latest = kMinTime;
    std::string m_packed;
};

}  // namespace lanescope::import
