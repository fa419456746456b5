#include "core/lsc/block.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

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
    kSampleValue,
    kEventFieldsEnd
};

enum ValueField : std::uint32_t { kValueCounts = 1, kForms, kNumbers, kSizes, kData };

std::string encodeEventColumns(const Event* events, Batch::Selection chosen) {
    MessageWriter message;
    message.number(kCount, chosen.size());
    thread_local ColumnWriter column;
    const auto addColumn = [&](EventField tag, auto numberOf) {
        column.clear();
        column.addMany(chosen.size(), [=](auto put) mutable {
            for (const std::uint32_t index : chosen) put(numberOf(events[index]));
        });
        message.data(tag, column.bytes());
    };
    // Most blocks have none of these, and one pass tells.
    Event any;
    bool anySample = false;
    for (const std::uint32_t index : chosen) {
        const Event& event = events[index];
        any.flags |= event.flags;
        any.correlation |= event.correlation;
        any.part |= event.part;
        any.result |= event.result;
        any.bytes |= event.bytesMoved();
        anySample |= event.kind == EventKind::Sample;
        any.direction = std::max(any.direction, event.direction);
    }

    addColumn(kGap, [end = std::uint64_t{0}](const Event& it) mutable {
        return zigzag(it.start - std::exchange(end, it.end));
    });
    addColumn(kDuration, [](const Event& it) { return it.duration(); });
    addColumn(kName, [](const Event& it) { return toNumber(it.name); });
    addColumn(kKind, [](const Event& it) { return toNumber(it.kind); });
    if (any.flags != EventFlags::None) addColumn(kFlags, [](const Event& it) { return toNumber(it.flags); });
    if (any.correlation != 0) {
        addColumn(kCorrelation, [last = std::uint64_t{0}](const Event& it) mutable {
            return zigzag(it.correlation - std::exchange(last, it.correlation));
        });
    }
    if (any.part != 0) addColumn(kPart, [](const Event& it) { return it.part; });
    addColumn(kSignature, [](const Event& it) { return toNumber(it.signature); });
    if (any.result != 0) addColumn(kResult, [](const Event& it) { return zigzag(std::int64_t{it.result}); });
    if (any.bytes != 0) addColumn(kBytes, [](const Event& it) { return it.bytesMoved(); });
    if (any.direction != CopyDirection::Unknown)
        addColumn(kDirection, [](const Event& it) { return toNumber(it.direction); });
    // Most doubles end in zeros, which a varint leaves out once they come first.
    if (anySample) {
        addColumn(kSampleValue, [](const Event& it) {
            return __builtin_bswap64(std::bit_cast<std::uint64_t>(it.sampleValue()));
        });
    }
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
        const std::uint64_t value = columns[kSampleValue].next();
        if (event.kind == EventKind::Sample) event.bytes = __builtin_bswap64(value);
    }
    require(std::ranges::is_sorted(events, [](const Event& a, const Event& b) { return comesBefore(a, b); }));
    return events;
}

/// The indices of the events, grouped by rising signature. Like values then lie together, and compress well.
using Groups = std::map<SignatureId, std::vector<std::uint32_t>>;

Groups groupBySignature(const std::vector<Event>& events, Batch::Selection chosen) {
    Groups groups;
    auto group = groups.end();
    for (const std::uint32_t index : chosen) {
        const SignatureId signature = events[index].signature;
        if (group == groups.end() || group->first != signature) group = groups.try_emplace(signature).first;
        group->second.push_back(index);
    }
    return groups;
}

/// Visits the values in their stored order, which is by group and then by field. `visit` is given the places
/// in the batch of one field's values. `starts` has the place of each event's first value, and then their
/// end.
template <typename Visit>
void forEachField(const std::vector<std::uint32_t>& starts, const Groups& groups, Visit visit) {
    std::vector<std::uint32_t> places;
    std::vector<std::uint32_t> ends;
    for (const auto& [signature, members] : groups) {
        places.resize(members.size());
        ends.resize(members.size());
        std::size_t count = 0;
        for (const std::uint32_t index : members) {
            places[count] = starts[index];
            ends[count] = starts[index + 1];
            count += places[count] < ends[count] ? 1 : 0;
        }
        while (count > 0) {
            visit(std::span<const std::uint32_t>(places.data(), count));
            // On to the next field, without the events that have none.
            for (std::size_t i = 0, before = std::exchange(count, 0); i < before; ++i) {
                const std::uint32_t place = places[i] + 1;
                const std::uint32_t end = ends[i];
                places[count] = place;
                ends[count] = end;
                count += place < end ? 1 : 0;
            }
        }
    }
}

std::vector<std::uint32_t> everyIndex(std::size_t count) {
    std::vector<std::uint32_t> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

bool isFull(std::size_t events, std::size_t values, std::size_t dataBytes) {
    return events >= kMaxBlockEvents || values + kMaxEventValues > kMaxBlockValues || dataBytes >= kMiB;
}

}  // namespace

inline void Batch::addValue(const Value& value, std::size_t& room) {
    Cell& cell = m_values.emplace_back();
    cell.form = value.form;
    cell.bits = value.bits;
    if (value.form != Value::Form::Data) return;
    const std::size_t size = std::min(value.bytes.size(), room);
    room -= size;
    cell.bits = m_data.size();
    cell.size = static_cast<std::uint32_t>(size);
    m_data.append(asText(value.bytes.first(size)));
}

void Batch::add(const Event& event, std::span<const Value> values) {
    std::size_t room = kMaxRecordBytes;
    for (const Value& value : values.first(std::min(values.size(), kMaxEventValues))) addValue(value, room);
    m_events.push_back(event);
    m_valueStarts.push_back(static_cast<std::uint32_t>(m_values.size()));
}

void Batch::addFrom(const Batch& other, std::size_t index) {
    std::size_t room = SIZE_MAX;
    for (std::size_t field = 0; field < other.valueCount(index); ++field)
        addValue(other.value(index, field), room);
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

bool Batch::fillsBlock() const {
    return isFull(m_events.size(), m_values.size(), m_data.size());
}

Batch::Selection Batch::firstBlockOf(Selection chosen) const {
    chosen = chosen.first(std::min(chosen.size(), kMaxBlockEvents));
    if (!isFull(0, m_values.size(), m_data.size())) return chosen;
    std::size_t count = 0;
    for (std::size_t values = 0, dataBytes = 0; count < chosen.size() && !isFull(count, values, dataBytes);) {
        const std::uint32_t index = chosen[count++];
        values += valueCount(index);
        for (std::uint32_t place = m_valueStarts[index]; place < m_valueStarts[index + 1]; ++place)
            dataBytes += m_values[place].size;
    }
    return chosen.first(count);
}

std::string Batch::encodeValues(Selection chosen) const {
    const Groups groups = groupBySignature(m_events, chosen);
    // Kept, since clearing fresh memory takes as long as filling it.
    thread_local std::array<ColumnWriter, kData> kept;
    std::array<ColumnWriter, kData>& columns = kept;
    for (ColumnWriter& column : columns) column.clear();
    std::string data;
    for (const auto& [signature, members] : groups) {
        columns[kValueCounts].addMany(
            members.size(), [starts = m_valueStarts.data(), indices = Selection(members)](auto put) {
                for (const std::uint32_t index : indices) put(starts[index + 1] - starts[index]);
            });
    }
    const Cell* const cells = m_values.data();
    forEachField(m_valueStarts, groups, [&](std::span<const std::uint32_t> places) {
        unsigned forms = 0;
        columns[kForms].addMany(places.size(), [&forms, cells, places](auto put) {
            for (const std::uint32_t place : places) {
                const unsigned form = toNumber(cells[place].form);
                put(form);
                forms |= form;
            }
        });
        if ((forms & toNumber(Value::Form::Number)) != 0) {
            columns[kNumbers].addMany(places.size(), [=](auto put) {
                std::uint64_t previous = 0;
                for (const std::uint32_t place : places) {
                    const Cell& cell = cells[place];
                    if (cell.form == Value::Form::Number)
                        put(zigzag(cell.bits - std::exchange(previous, cell.bits)));
                }
            });
        }
        if ((forms & toNumber(Value::Form::Data)) == 0) return;
        columns[kSizes].addMany(places.size(), [&](auto put) {
            for (const std::uint32_t place : places) {
                const Cell& cell = cells[place];
                if (cell.form != Value::Form::Data) continue;
                put(cell.size);
                data.append(m_data.data() + cell.bits, cell.size);
            }
        });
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

    const Groups groups = groupBySignature(m_events, everyIndex(m_events.size()));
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
    forEachField(m_valueStarts, groups, [&](std::span<const std::uint32_t> places) {
        std::uint64_t previous = 0;
        for (const std::uint32_t place : places) {
            Cell& cell = m_values[place];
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
        }
    });
}

std::string Batch::encode(Selection chosen) const {
    return compressColumns(encodeEventColumns(m_events.data(), chosen)) +
           compressColumns(encodeValues(chosen));
}

std::string Batch::encode() const {
    return encode(everyIndex(size()));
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
