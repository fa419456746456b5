#include "core/lsc/block.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/lsc/wire.h"
#include "core/trace/index.h"

namespace lanescope::lsc {
namespace {

enum EventField : std::uint32_t {
    kCount = 1,
    kGap,
    kDuration,
    kName,
    kKind,
    kFlags,
    kCorrelation,
    kPart,
    kSignature,
    kResult,
    kBytes,
    kDirection,
    kEventFieldsEnd
};

enum ValueField : std::uint32_t { kValueCounts = 1, kForms, kNumbers, kSizes, kData };

std::string encodeEventColumns(const std::vector<Event>& events) {
    std::array<ColumnWriter, kEventFieldsEnd> columns;
    std::uint64_t end = 0;
    std::uint64_t correlation = 0;
    for (const Event& event : events) {
        columns[kGap].add(zigzag(event.start - end));
        columns[kDuration].add(event.duration());
        columns[kName].add(toNumber(event.name));
        columns[kKind].add(toNumber(event.kind));
        columns[kFlags].add(toNumber(event.flags));
        columns[kCorrelation].add(zigzag(event.correlation - correlation));
        columns[kPart].add(event.part);
        columns[kSignature].add(toNumber(event.signature));
        columns[kResult].add(zigzag(std::int64_t{event.result}));
        columns[kBytes].add(event.bytes);
        columns[kDirection].add(toNumber(event.direction));
        end = event.end;
        correlation = event.correlation;
    }
    MessageWriter message;
    message.number(kCount, events.size());
    for (std::uint32_t tag = kGap; tag < kEventFieldsEnd; ++tag) message.data(tag, columns[tag].bytes());
    return message.take();
}

std::vector<Event> decodeEventColumns(std::string_view message) {
    std::uint64_t count = 0;
    std::array<ColumnReader, kEventFieldsEnd> columns;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == kCount) {
            count = field.number();
        } else if (field.tag() < kEventFieldsEnd) {
            columns[field.tag()] = ColumnReader(field.data());
        }
    }
    require(count > 0 && count <= kMaxBlockEvents);

    std::vector<Event> events(count);
    std::uint64_t end = 0;
    std::uint64_t correlation = 0;
    for (Event& event : events) {
        event.start = checkedTime(end + unzigzag(columns[kGap].next()));
        end = event.end = checkedLater(event.start, columns[kDuration].next());
        event.name = static_cast<StringId>(columns[kName].next());
        event.kind = knownOrDefault(columns[kKind].next(), kLastEventKind);
        event.flags = static_cast<EventFlags>(columns[kFlags].next());
        event.correlation = correlation += unzigzag(columns[kCorrelation].next());
        event.part = static_cast<std::uint32_t>(columns[kPart].next());
        event.signature = static_cast<SignatureId>(columns[kSignature].next());
        event.result = static_cast<std::int32_t>(unzigzag(columns[kResult].next()));
        event.bytes = columns[kBytes].next();
        event.direction = knownOrDefault(columns[kDirection].next(), CopyDirection::HostToHost);
    }
    require(std::ranges::is_sorted(events, [](const Event& a, const Event& b) { return comesBefore(a, b); }));
    return events;
}

/// The indices of the events, grouped by rising signature. Like values then lie together, and compress well.
using Groups = std::map<SignatureId, std::vector<std::uint32_t>>;

Groups groupBySignature(const std::vector<Event>& events) {
    Groups groups;
    for (std::uint32_t i = 0; i < events.size(); ++i) groups[events[i].signature].push_back(i);
    return groups;
}

/// Visits the values in their stored order: by group, then by field, then by event. `visit` is given the
/// event's index, the field, and a place for the column's previous number.
template <typename Visit>
void forEachStoredValue(const Batch& batch, const Groups& groups, Visit visit) {
    for (const auto& [signature, members] : groups) {
        std::size_t fields = 0;
        for (const std::uint32_t index : members) fields = std::max(fields, batch.valueCount(index));
        for (std::size_t field = 0; field < fields; ++field) {
            std::uint64_t previous = 0;
            for (const std::uint32_t index : members) {
                if (field < batch.valueCount(index)) visit(index, field, previous);
            }
        }
    }
}

}  // namespace

void Batch::addValue(const Value& value) {
    if (value.form != Value::Form::Data) {
        m_values.push_back({value.bits, 0, value.form});
        return;
    }
    m_values.push_back({m_data.size(), static_cast<std::uint32_t>(value.bytes.size()), value.form});
    m_data.append(asText(value.bytes));
}

void Batch::add(const Event& event, std::span<const Value> values) {
    std::size_t room = kMaxRecordBytes;
    for (Value value : values.first(std::min(values.size(), kMaxEventValues))) {
        value.bytes = value.bytes.first(std::min(value.bytes.size(), room));
        room -= value.bytes.size();
        addValue(value);
    }
    m_events.push_back(event);
    m_valueStarts.push_back(static_cast<std::uint32_t>(m_values.size()));
}

void Batch::addFrom(const Batch& other, std::size_t index) {
    for (std::size_t field = 0; field < other.valueCount(index); ++field) addValue(other.value(index, field));
    m_events.push_back(other.m_events[index]);
    m_valueStarts.push_back(static_cast<std::uint32_t>(m_values.size()));
}

void Batch::clear() {
    m_events.clear();
    m_valueStarts.resize(1);
    m_values.clear();
    m_data.clear();
}

Value Batch::value(std::size_t index, std::size_t field) const {
    if (field >= valueCount(index)) return {};
    const Cell& cell = m_values[m_valueStarts[index] + field];
    if (cell.form == Value::Form::Data) return Value::text({m_data.data() + cell.bits, cell.size});
    return {cell.form, cell.bits, {}};
}

std::size_t Batch::memory() const {
    return m_events.size() * (sizeof(Event) + sizeof(std::uint32_t)) + m_values.size() * sizeof(Cell) +
           m_data.size();
}

bool Batch::fillsBlock() const {
    return m_events.size() >= kMaxBlockEvents || m_values.size() + kMaxEventValues > kMaxBlockValues ||
           m_data.size() >= kMiB;
}

std::string Batch::encodeValues() const {
    const Groups groups = groupBySignature(m_events);
    std::array<ColumnWriter, kData> columns;
    std::string data;
    for (const auto& [signature, members] : groups) {
        for (const std::uint32_t index : members) columns[kValueCounts].add(valueCount(index));
    }
    forEachStoredValue(*this, groups, [&](std::size_t index, std::size_t field, std::uint64_t& previous) {
        const Cell& cell = m_values[m_valueStarts[index] + field];
        columns[kForms].add(toNumber(cell.form));
        if (cell.form == Value::Form::Number) {
            columns[kNumbers].add(zigzag(cell.bits - previous));
            previous = cell.bits;
        } else if (cell.form == Value::Form::Data) {
            columns[kSizes].add(cell.size);
            data.append(m_data, cell.bits, cell.size);
        }
    });
    MessageWriter message;
    for (std::uint32_t tag = kValueCounts; tag < kData; ++tag) message.data(tag, columns[tag].bytes());
    return message.data(kData, data).take();
}

void Batch::decodeValues(std::string_view message) {
    std::array<ColumnReader, kData> columns;
    for (MessageReader field(message); field.next();) {
        if (field.tag() < kData) columns[field.tag()] = ColumnReader(field.data());
        if (field.tag() == kData) m_data = field.data();
    }

    const Groups groups = groupBySignature(m_events);
    m_valueStarts.assign(m_events.size() + 1, 0);
    for (const auto& [signature, members] : groups) {
        for (const std::uint32_t index : members) {
            const std::uint64_t count = columns[kValueCounts].next();
            require(count <= kMaxEventValues);
            m_valueStarts[index + 1] = static_cast<std::uint32_t>(count);
        }
    }
    for (std::size_t i = 1; i < m_valueStarts.size(); ++i) m_valueStarts[i] += m_valueStarts[i - 1];
    require(m_valueStarts.back() <= kMaxBlockValues);
    m_values.resize(m_valueStarts.back());

    std::size_t dataUsed = 0;
    forEachStoredValue(*this, groups, [&](std::size_t index, std::size_t field, std::uint64_t& previous) {
        Cell& cell = m_values[m_valueStarts[index] + field];
        cell.form = knownOrDefault(columns[kForms].next(), Value::Form::Data);
        if (cell.form == Value::Form::Number) {
            cell.bits = previous += unzigzag(columns[kNumbers].next());
        } else if (cell.form == Value::Form::Data) {
            const std::uint64_t size = columns[kSizes].next();
            require(size <= m_data.size() - dataUsed);
            cell.bits = dataUsed;
            cell.size = static_cast<std::uint32_t>(size);
            dataUsed += size;
        }
    });
}

std::string Batch::encode() const {
    return compressColumns(encodeEventColumns(m_events)) + compressColumns(encodeValues());
}

Batch Batch::decode(std::string_view payload) {
    Batch batch;
    batch.m_events = decodeEventColumns(takeFrame(payload));
    batch.decodeValues(takeFrame(payload));
    return batch;
}

std::vector<Event> Batch::decodeEvents(std::string_view payload) {
    return decodeEventColumns(decompress(payload));
}

}  // namespace lanescope::lsc
