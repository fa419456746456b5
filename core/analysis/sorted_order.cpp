// An external merge sort of the events that a query keeps.

#include <algorithm>
#include <numeric>
#include <queue>
#include <unordered_map>

#include "core/analysis/event_filter.h"
#include "core/analysis/event_order.h"
#include "core/analysis/hardware_counters.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/trace/random_access_file.h"

namespace lanescope {
namespace {

/// An EventId in one word, in the same order. A file has at most 2^18 tracks.
enum class PackedId : std::uint64_t {};
constexpr int kPositionBits = 44;

PackedId pack(EventId id) {
    return PackedId{std::uint64_t{toNumber(id.track)} << kPositionBits | id.position};
}

EventId unpack(PackedId id) {
    return {static_cast<TrackId>(toNumber(id) >> kPositionBits),
            toNumber(id) % (std::uint64_t{1} << kPositionBits)};
}

struct SortKey {
    std::uint64_t column = 0;
    Time start = 0;
    PackedId id{};

    friend auto operator<=>(const SortKey&, const SortKey&) = default;
};

/// In the same order, and above 0.
std::uint64_t orderedBits(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    return std::max<std::uint64_t>(bits >> 63 != 0 ? ~bits : bits | std::uint64_t{1} << 63, 1);
}

/// Applies a query's text to names, and gives events their keys.
class Keys {
public:
    Keys(const Trace& trace, const EventQuery& query)
        : m_trace(trace),
          m_column(query.sortBy),
          m_counter(query.counter),
          m_filtersNames(!query.text.empty()) {
        std::vector<StringId> names;
        for (const NameTotals& totals : trace.totals().byName) {
            if (!m_filtersNames ||
                !std::ranges::search(trace.text(totals.name), query.text, {}, toLower, toLower).empty())
                names.push_back(totals.name);
        }
        std::ranges::sort(names, [&](StringId a, StringId b) {
            const std::string_view first = trace.text(a);
            const std::string_view second = trace.text(b);
            if (std::ranges::equal(first, second, {}, toLower, toLower)) return first < second;
            return std::ranges::lexicographical_compare(first, second, {}, toLower, toLower);
        });
        for (const StringId name : names) m_nameRanks.emplace(name, m_nameRanks.size());
    }

    bool matchesNothing() const { return m_filtersNames && m_nameRanks.empty(); }
    bool matches(const Event& event) const { return !m_filtersNames || m_nameRanks.contains(event.name); }
    SortKey of(const PlacedEvent& event) const { return {columnOf(event), event.start, pack(event.id)}; }
    /// Spares reading the values again.
    SortKey byCounter(const PlacedEvent& event, std::span<const Value> values) const {
        const auto value = counterValue(m_trace.signature(event.signature), values, m_counter);
        return {value ? orderedBits(*value) : 0, event.start, pack(event.id)};
    }

private:
    std::uint64_t columnOf(const PlacedEvent& event) const {
        switch (m_column) {
        case EventColumn::Duration: return event.duration();
        case EventColumn::Name: {
            const auto found = m_nameRanks.find(event.name);
            return found != m_nameRanks.end() ? found->second : 0;
        }
        case EventColumn::Kind: return toNumber(event.kind);
        case EventColumn::Track: return toNumber(event.id.track);
        case EventColumn::Size: return event.bytesMoved();
        case EventColumn::Result: return std::int64_t{event.result} - INT32_MIN;
        case EventColumn::Counter: {
            const auto value = event.kind == EventKind::Kernel
                                   ? counterValue(m_trace.details(event.id), m_counter)
                                   : std::nullopt;
            return value ? orderedBits(*value) : 0;
        }
        default: return 0;
        }
    }

    const Trace& m_trace;
    EventColumn m_column;
    std::string m_counter;
    bool m_filtersNames;
    std::unordered_map<StringId, std::uint64_t> m_nameRanks;
};

/// Sorted runs of keys in a temporary file.
class Runs {
public:
    void add(const std::vector<SortKey>& sorted) {
        m_file.write(m_count * sizeof(SortKey), std::as_bytes(std::span(sorted)));
        m_runs.push_back({m_count, m_count + sorted.size()});
        m_count += sorted.size();
    }

    /// Writes the ids of all the keys, in order.
    void mergeInto(RandomAccessFile& out, const std::stop_token& stop) {
        using Head = std::pair<SortKey, Run*>;
        std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
        for (Run& run : m_runs) {
            if (const auto key = take(run)) heads.emplace(*key, &run);
        }
        std::vector<PackedId> ids;
        for (std::uint64_t written = 0; !heads.empty();) {
            const auto [key, run] = heads.top();
            heads.pop();
            ids.push_back(key.id);
            if (const auto next = take(*run)) heads.emplace(*next, run);
            if (ids.size() < kBufferedKeys && !heads.empty()) continue;
            if (stop.stop_requested()) throw Cancelled();
            out.write(written * sizeof(PackedId), std::as_bytes(std::span(ids)));
            written += ids.size();
            ids.clear();
        }
    }

private:
    static constexpr std::uint64_t kBufferedKeys = 4096;

    struct Run {
        std::uint64_t next = 0;
        std::uint64_t end = 0;
        std::vector<SortKey> buffer;
        std::size_t taken = 0;
    };

    std::optional<SortKey> take(Run& run) const {
        if (run.taken == run.buffer.size()) {
            if (run.next == run.end) return std::nullopt;
            run.buffer.resize(std::min(kBufferedKeys, run.end - run.next));
            m_file.read(run.next * sizeof(SortKey), std::as_writable_bytes(std::span(run.buffer)));
            run.next += run.buffer.size();
            run.taken = 0;
        }
        return run.buffer[run.taken++];
    }

    RandomAccessFile m_file = RandomAccessFile::scratch();
    std::vector<Run> m_runs;
    std::uint64_t m_count = 0;
};

class SortedOrder final : public EventOrder {
public:
    SortedOrder(std::shared_ptr<const Trace> trace, const EventQuery& query, const std::stop_token& stop,
                std::size_t rowsInMemory)
        : m_trace(std::move(trace)), m_keys(*m_trace, query) {
        if (m_keys.matchesNothing()) return;
        std::vector<SortKey> keys;
        std::optional<Runs> runs;
        const auto spill = [&] {
            if (!runs) runs.emplace();
            std::sort(keys.begin(), keys.end());
            runs->add(keys);
            keys.clear();
        };
        const auto add = [&](const SortKey& key) {
            if (keys.size() == rowsInMemory) spill();
            keys.push_back(key);
            ++m_size;
        };
        if (query.sortBy == EventColumn::Counter) {
            const auto addWithValues = [&](const PlacedEvent& event, std::span<const Value> values) {
                if (includesKind(query.kinds, event.kind) && m_keys.matches(event))
                    add(m_keys.byCounter(event, values));
            };
            for (std::uint32_t track = 0; track < m_trace->tracks().size(); ++track)
                m_trace->forEachEventWithValues(TrackId{track}, query.range, addWithValues, stop);
        } else {
            forEachEventOfKinds(*m_trace, query.kinds, query.range, stop, [&](const PlacedEvent& event) {
                if (m_keys.matches(event)) add(m_keys.of(event));
            });
        }
        if (runs) {
            spill();
            runs->mergeInto(m_file.emplace(RandomAccessFile::scratch()), stop);
            return;
        }
        std::sort(keys.begin(), keys.end());
        m_ids.reserve(keys.size());
        for (const SortKey& key : keys) m_ids.push_back(key.id);
    }

    std::uint64_t size() const override { return m_size; }

    std::vector<PlacedEvent> rows(std::uint64_t first, std::size_t count) const override {
        std::vector<PackedId> ids(count);
        if (m_file) {
            m_file->read(first * sizeof(PackedId), std::as_writable_bytes(std::span(ids)));
        } else {
            std::ranges::copy(std::span(m_ids).subspan(first, count), ids.begin());
        }
        std::vector<PlacedEvent> rows;
        for (const PackedId id : ids) {
            if (const std::optional<PlacedEvent> event = m_trace->event(unpack(id))) rows.push_back(*event);
        }
        return rows;
    }

    std::optional<std::uint64_t> find(EventId id) const override {
        const std::optional<PlacedEvent> wanted = m_trace->event(id);
        if (!wanted) return std::nullopt;
        const SortKey key = m_keys.of(*wanted);
        for (std::uint64_t low = 0, high = m_size; low < high;) {
            const std::uint64_t middle = std::midpoint(low, high);
            const std::vector<PlacedEvent> row = rows(middle, 1);
            if (row.empty()) break;
            if (row.front().id == id) return middle;
            if (m_keys.of(row.front()) < key) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return std::nullopt;
    }

private:
    std::shared_ptr<const Trace> m_trace;
    Keys m_keys;
    std::uint64_t m_size = 0;
    /// The ids in order are in one of these.
    std::vector<PackedId> m_ids;
    std::optional<RandomAccessFile> m_file;
};

}  // namespace

std::unique_ptr<const EventOrder> makeSortedOrder(std::shared_ptr<const Trace> trace, const EventQuery& query,
                                                  const std::stop_token& stop, std::size_t rowsInMemory) {
    return std::make_unique<SortedOrder>(std::move(trace), query, stop, rowsInMemory);
}

}  // namespace lanescope
