#pragma once

// A block is up to kMaxBlockEvents records of one sequence, in order, stored by column. Its values have a
// frame of their own, which drawing and analyses never unpack.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/lsc/format.h"
#include "core/trace/event.h"
#include "core/trace/values.h"

namespace lanescope::lsc {

/// Events with their values, in a few flat arrays.
class Batch {
public:
    /// The indices of some events.
    using Selection = std::span<const std::uint32_t>;

    /// Values past kMaxEventValues, and data past kMaxRecordBytes, are cut off.
    void add(const Event& event, std::span<const Value> values);
    void addFrom(const Batch& other, std::size_t index);
    void clear();

    std::size_t size() const { return m_events.size(); }
    const std::vector<Event>& events() const { return m_events; }
    std::size_t valueCount(std::size_t index) const {
        return m_valueStarts[index + 1] - m_valueStarts[index];
    }
    /// Absent past valueCount(). It is valid until the batch changes.
    Value value(std::size_t index, std::size_t field) const;

    std::size_t memory() const {
        return m_events.size() * (sizeof(Event) + sizeof(std::uint32_t)) + m_values.size() * sizeof(Cell) +
               m_data.size();
    }
    /// Whether one more event might not fit in a block.
    bool fillsBlock() const;
    /// As many from the front as fit in a block.
    Selection firstBlockOf(Selection chosen) const;

    /// The payload of a block section. The events must be in order, and fit.
    std::string encode() const;
    std::string encode(Selection chosen) const;
    static Batch decode(std::string_view payload);
    static std::vector<Event> decodeEvents(std::string_view payload);

private:
    struct Cell {
        /// The number, or the offset of the data.
        std::uint64_t bits = 0;
        std::uint32_t size = 0;
        Value::Form form = Value::Form::Absent;
    };

    /// Its data is cut to `room`, and taken from that.
    void addValue(const Value& value, std::size_t& room);
    std::string encodeValues(Selection chosen) const;
    void decodeValues(std::string_view message);

    std::vector<Event> m_events;
    std::vector<std::uint32_t> m_valueStarts{0};
    std::vector<Cell> m_values;
    std::string m_data;
};

/// Where a block is stored, and what it spans.
struct BlockInfo {
    std::uint64_t offset = 0;
    std::size_t count = 0;
    Event first;
    Event last;
    /// The index of `first`, where this stands for a part of the block.
    std::size_t from = 0;

    static BlockInfo of(std::uint64_t offset, const std::vector<Event>& events) {
        return {offset, events.size(), events.front(), events.back()};
    }
};

}  // namespace lanescope::lsc
