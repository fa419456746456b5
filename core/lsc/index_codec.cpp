// Field numbers are those of docs/format.md.

#include "core/lsc/index_codec.h"

#include <array>
#include <limits>

#include "core/lsc/wire.h"
#include "core/trace/folder.h"

namespace lanescope::lsc {
namespace {

enum SummaryField : std::uint32_t {
    kZoom = 1,
    kItemCount,
    kGap,
    kLength,
    kMoreEvents,
    kSlack,
    kRest,
    kPosition,
    kName,
    kKind,
    kFlags,
    kRow,
    kLowest,
    kHighest,
    kLatest,
    kSummaryFieldsEnd
};

Time checkedLength(std::uint64_t length) {
    require(length <= static_cast<std::uint64_t>(std::numeric_limits<Time>::max()));
    return static_cast<Time>(length);
}

float decodeDrawnValue(std::uint64_t bits) {
    return toDrawnValue(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
}

std::string encodeSummary(const IndexEntry& entry) {
    std::array<ColumnWriter, kSummaryFieldsEnd> columns;
    const bool hasSamples = (entry.kinds & kindBit(EventKind::Sample)) != 0;
    std::uint64_t end = entry.firstStart;
    std::uint64_t position = 0;
    for (const DrawItem& item : entry.summary) {
        columns[kGap].add(zigzag(item.start - end));
        columns[kLength].add(item.end - item.start);
        columns[kMoreEvents].add(item.count - 1);
        columns[kSlack].add(item.end - item.start - item.longest);
        columns[kRest].add(item.busy - item.longest);
        columns[kPosition].add(zigzag(item.position - position));
        columns[kName].add(toNumber(item.name));
        columns[kKind].add(toNumber(item.kind));
        columns[kFlags].add(toNumber(item.flags));
        columns[kRow].add(item.row);
        if (hasSamples) {
            columns[kLowest].add(std::bit_cast<std::uint32_t>(item.lowest));
            columns[kHighest].add(std::bit_cast<std::uint32_t>(item.highest));
            columns[kLatest].add(std::bit_cast<std::uint32_t>(item.latest));
        }
        end = item.end;
        position = item.position;
    }
    MessageWriter message;
    message.number(kZoom, entry.zoom).number(kItemCount, entry.summary.size());
    for (std::uint32_t tag = kGap; tag < kSummaryFieldsEnd; ++tag) message.data(tag, columns[tag].bytes());
    return message.take();
}

void keepSummary(std::string_view message, IndexEntry& entry) {
    std::uint64_t zoom = 0;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == kZoom) zoom = field.number();
    }
    require(zoom <= Folder::kMaxZoom);
    entry.zoom = static_cast<int>(zoom);
    entry.packedSummary = message;
}

std::string encodeEntry(const IndexEntry& entry) {
    MessageWriter message;
    message.number(1, entry.count).signedNumber(2, entry.firstStart);
    message.number(3, entry.lastStart - entry.firstStart).number(4, entry.maxEnd - entry.lastStart);
    message.number(5, entry.kinds).number(6, entry.level).number(7, entry.isPage() ? 0 : entry.place);
    for (const CorrelationRange& range : entry.correlations)
        message.item(8, MessageWriter().number(1, range.first).number(2, range.last - range.first).bytes());
    for (const Slice& slice : entry.slices)
        message.item(
            9, MessageWriter().number(1, slice.block).number(2, slice.first).number(3, slice.count).bytes());
    ColumnWriter rows;
    for (const std::uint16_t row : entry.rows) rows.add(row);
    message.data(10, rows.bytes());
    if (entry.zoom != IndexEntry::kNoSummary) message.item(11, encodeSummary(entry));
    return message.take();
}

/// The numbers in fields 1 to Count of a message.
template <std::size_t Count>
std::array<std::uint64_t, Count> decodeNumbers(std::string_view message) {
    std::array<std::uint64_t, Count> numbers{};
    for (MessageReader field(message); field.next();) {
        if (field.tag() <= Count) numbers[field.tag() - 1] = field.number();
    }
    return numbers;
}

void decodeEntryLists(std::string_view message, IndexEntry& entry) {
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 8) {
            const auto [first, length] = decodeNumbers<2>(field.data());
            require(entry.correlations.size() < kMaxCorrelationRanges);
            entry.correlations.push_back({first, first + length});
        } else if (field.tag() == 9) {
            const auto [block, first, count] = decodeNumbers<3>(field.data());
            require(entry.slices.size() < kMaxPageSlices && first < kMaxBlockEvents &&
                    count <= kMaxBlockEvents);
            entry.slices.push_back(
                {block, static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(count)});
        } else if (field.tag() == 10) {
            for (ColumnReader rows(field.data()); !rows.atEnd();) {
                const std::uint64_t row = rows.next();
                require(row < kMaxRows && entry.rows.size() < kMaxBlockEvents);
                entry.rows.push_back(static_cast<std::uint16_t>(row));
            }
        } else if (field.tag() == 11) {
            keepSummary(field.data(), entry);
        }
    }
}

IndexEntry decodeEntryBounds(std::string_view message) {
    const auto [count, firstStart, startSpan, endSpan, kinds, level, place] = decodeNumbers<7>(message);
    require(count > 0 && level <= kMaxTreeLevel);
    IndexEntry entry{count, checkedTime(unzigzag(firstStart))};
    entry.lastStart = checkedLater(entry.firstStart, startSpan);
    entry.maxEnd = checkedLater(entry.lastStart, endSpan);
    // Kinds that a later release added read as Other.
    constexpr KindSet kKnown = 2 * kindBit(kLastEventKind) - 1;
    entry.kinds = static_cast<KindSet>(kinds & kKnown) | (kinds > kKnown ? kindBit(EventKind::Other) : 0);
    entry.level = static_cast<std::uint32_t>(level);
    entry.place = place;
    return entry;
}

IndexEntry decodeEntry(std::string_view message) {
    IndexEntry entry = decodeEntryBounds(message);
    decodeEntryLists(message, entry);
    std::uint64_t sliced = 0;
    for (const Slice& slice : entry.slices) sliced += slice.count;
    require(sliced == (entry.isPage() ? entry.count : 0) && sliced <= kMaxBlockEvents);
    return entry;
}

std::string encodeSequence(SequenceKey key, const Sequence& sequence) {
    return MessageWriter()
        .number(1, toNumber(key))
        .number(2, sequence.rowCount)
        .data(3, encodeEntry(sequence.root))
        .take();
}

void decodeSequence(std::string_view message, std::uint64_t fileSize, Index& index) {
    const auto [number, rowCount] = decodeNumbers<2>(message);
    Sequence sequence{{}, static_cast<std::uint32_t>(rowCount)};
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 3) sequence.root = decodeEntry(field.data());
    }
    sequence.root.sequence = number;
    const IndexEntry& root = sequence.root;
    require(rowCount <= kMaxRows && !root.isPage() && unpackSummary(root).empty() && root.rows.empty() &&
            root.count <= mostRecordsIn(fileSize));

    const SequenceKey key{number};
    if (key == SequenceKey::Launches) index.launches = sequence;
    if (key == SequenceKey::Allocations) index.allocations = sequence;
    if (key == SequenceKey::Dumps) index.dumps = sequence;
    if (key == SequenceKey::Flows) index.flows = sequence;
    if (!isTrack(key)) return;
    require(number < kMaxTracks);
    if (number >= index.tracks.size()) index.tracks.resize(number + 1);
    index.tracks[number] = sequence;
}

std::string encodeTotals(const NameTotals& totals) {
    MessageWriter message;
    message.number(1, toNumber(totals.kind)).number(2, toNumber(totals.name)).number(3, totals.count);
    message.number(4, totals.untimed).number(5, totals.failed).number(6, totals.bytes);
    return message.number(7, totals.total).number(8, totals.min).number(9, totals.max).take();
}

NameTotals decodeTotals(std::string_view message) {
    const auto [kind, name, count, untimed, failed, bytes, total, min, max] = decodeNumbers<9>(message);
    require(untimed <= count);
    return {knownOrDefault(kind, kLastEventKind),
            static_cast<StringId>(name),
            count,
            untimed,
            failed,
            bytes,
            checkedLength(total),
            checkedLength(min),
            checkedLength(max)};
}

void decodeOverall(std::string_view message, Index& index) {
    const auto [begin, length, busy, dumpCount] = decodeNumbers<4>(message);
    index.totals.span.begin = checkedTime(unzigzag(begin));
    index.totals.span.end = checkedLater(index.totals.span.begin, length);
    index.totals.busy = checkedLength(busy);
    index.dumpCount = dumpCount;
}

}  // namespace

std::string encodeNode(std::span<const IndexEntry> children) {
    MessageWriter message;
    for (const IndexEntry& child : children) message.item(1, encodeEntry(child));
    return compress(message.bytes());
}

std::vector<DrawItem> unpackSummary(const IndexEntry& entry) {
    std::array<ColumnReader, kSummaryFieldsEnd> columns;
    std::uint64_t count = 0;
    for (MessageReader field(entry.packedSummary); field.next();) {
        if (field.tag() == kItemCount) count = field.number();
        if (field.tag() >= kGap && field.tag() < kSummaryFieldsEnd)
            columns[field.tag()] = ColumnReader(field.data());
    }
    require(count <= kMaxSummaryItems);
    std::vector<DrawItem> items(count);

    std::uint64_t end = entry.firstStart;
    std::uint64_t position = 0;
    for (DrawItem& item : items) {
        item.start = checkedTime(end + unzigzag(columns[kGap].next()));
        end = item.end = checkedLater(item.start, columns[kLength].next());
        item.count = columns[kMoreEvents].next() + 1;
        item.longest = item.end - item.start - checkedLength(columns[kSlack].next());
        item.busy = saturatingAdd(item.longest, checkedLength(columns[kRest].next()));
        item.position = position += unzigzag(columns[kPosition].next());
        item.name = static_cast<StringId>(columns[kName].next());
        item.kind = knownOrDefault(columns[kKind].next(), kLastEventKind);
        item.flags = static_cast<EventFlags>(columns[kFlags].next());
        item.row = static_cast<std::uint16_t>(columns[kRow].next());
        if (!columns[kLowest].atEnd()) item.lowest = decodeDrawnValue(columns[kLowest].next());
        if (!columns[kHighest].atEnd()) item.highest = decodeDrawnValue(columns[kHighest].next());
        if (!columns[kLatest].atEnd()) item.latest = decodeDrawnValue(columns[kLatest].next());
        require(item.longest >= 0 && item.row < kMaxRows && item.position < entry.count);
    }
    return items;
}

std::vector<IndexEntry> decodeNode(std::string_view payload, const IndexEntry& subtree) {
    const std::string message = decompress(payload);
    std::vector<IndexEntry> children;
    std::uint64_t unaccounted = subtree.count;
    for (MessageReader field(message); field.next();) {
        if (field.tag() != 1) continue;
        IndexEntry child = decodeEntry(field.data());
        require(children.size() < kMaxNodeEntries && child.level + 1 == subtree.level &&
                child.count <= unaccounted);
        unaccounted -= child.count;
        child.sequence = subtree.sequence;
        // A section is longer than a node has entries, so no two pages get the same number.
        if (child.isPage()) child.place = subtree.place + children.size();
        children.push_back(std::move(child));
    }
    require(unaccounted == 0);
    return children;
}

void encodeIndex(const Index& index, const ObjectOffsets& objects,
                 const std::function<void(std::string_view)>& addField) {
    const auto add = [&](std::uint32_t tag, std::string_view item) {
        addField(MessageWriter().item(tag, item).bytes());
    };
    const auto addSequence = [&](SequenceKey key, const Sequence& sequence) {
        if (sequence.root.count > 0) add(2, encodeSequence(key, sequence));
    };
    const Totals& totals = index.totals;
    MessageWriter overall;
    overall.signedNumber(1, totals.span.begin).number(2, totals.span.length());
    add(1, overall.number(3, totals.busy).number(4, index.dumpCount).bytes());
    for (std::uint32_t id = 0; id < index.tracks.size(); ++id)
        addSequence(keyOf(TrackId{id}), index.tracks[id]);
    addSequence(SequenceKey::Launches, index.launches);
    addSequence(SequenceKey::Allocations, index.allocations);
    addSequence(SequenceKey::Dumps, index.dumps);
    addSequence(SequenceKey::Flows, index.flows);
    for (const NameTotals& name : totals.byName) add(3, encodeTotals(name));
    for (const auto& [number, offset] : objects)
        add(4, MessageWriter().number(1, number).number(2, offset).bytes());
}

void decodeIndex(std::string_view message, std::uint64_t fileSize, Index& index, ObjectOffsets& objects) {
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) {
            decodeOverall(field.data(), index);
        } else if (field.tag() == 2) {
            decodeSequence(field.data(), fileSize, index);
        } else if (field.tag() == 3) {
            require(index.totals.byName.size() < std::min<std::uint64_t>(kMaxNameTotals, fileSize));
            index.totals.byName.push_back(decodeTotals(field.data()));
        } else if (field.tag() == 4) {
            require(objects.size() < fileSize / sizeof(SectionHeader));
            const auto [number, offset] = decodeNumbers<2>(field.data());
            objects.emplace_hint(objects.end(), number, offset);
        }
    }
}

}  // namespace lanescope::lsc
