#include "core/trace/trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/trace/folder.h"
#include "core/trace/sequence_view.h"
#include "core/trace/store.h"

namespace lanescope {
namespace {

using Found = SequenceView::Found;

constexpr KindSet kAnyKind = ~KindSet{0};
constexpr KindSet kDeviceWork = kindBit(EventKind::Kernel) | kindBit(EventKind::Copy) |
                                kindBit(EventKind::Fill) | kindBit(EventKind::Command);
/// Bounds the memory of workOf().
constexpr std::size_t kMaxWorkOfCall = 1 << 20;

/// The item with this id, or else a default one.
template <typename Item, typename Id>
const Item& lookUp(const std::vector<Item>& items, Id id) {
    static const Item kUnknown{};
    return toNumber(id) < items.size() ? items[toNumber(id)] : kUnknown;
}

SequenceView viewOf(const TraceStore& store, TrackId track) {
    return {store, lookUp(store.index().tracks, track)};
}

PlacedEvent place(TrackId track, const Found& found) {
    return {found.event, found.page.rowAt(found.index), {track, found.position}};
}

void forEachCorrelated(const TraceStore& store, std::uint64_t correlation, KindSet kinds,
                       const std::function<void(const PlacedEvent&)>& visit) {
    if (correlation == 0) return;
    for (std::uint32_t number = 0; number < store.index().tracks.size(); ++number) {
        const TrackId track{number};
        viewOf(store, track).correlated(correlation, kinds, [&](const Found& found) {
            visit(place(track, found));
        });
    }
}

std::optional<PlacedEvent> findCall(const TraceStore& store, std::uint64_t correlation) {
    std::optional<PlacedEvent> call;
    forEachCorrelated(store, correlation, kindBit(EventKind::Call), [&](const PlacedEvent& event) {
        if (!call) call = event;
    });
    return call;
}

Time distance(const DrawItem& item, Time time) {
    return std::max({item.start - time, time - item.end, Time{0}});
}

Time clampTime(Time time) {
    return std::clamp(time, kMinTime, kMaxTime);
}

/// The clock's zero means nothing, so a time is told from the event that it belongs to.
std::string relativeToStart(Time time, const Event& event) {
    const Time lead = event.start - clampTime(time);
    return fmt::format("{} {} the start", formatDuration(std::abs(lead)), lead >= 0 ? "before" : "after");
}

TimeRange spanOf(const Index& index) {
    TimeRange span{kMaxTime, kMinTime};
    for (const Sequence& sequence : index.tracks) {
        if (sequence.root.count == 0) continue;
        span = {std::min(span.begin, sequence.root.firstStart), std::max(span.end, sequence.root.maxEnd)};
    }
    return span.begin <= span.end ? span : TimeRange{0, 0};
}

}  // namespace

Trace::Trace(std::unique_ptr<const TraceStore> store)
    : m_store(std::move(store)), m_span(spanOf(m_store->index())) {}

Trace::~Trace() = default;

const CaptureInfo& Trace::info() const {
    return m_store->catalog().info;
}

std::vector<std::string> Trace::warnings() const {
    std::vector<std::string> all = info().warnings;
    std::ranges::move(m_store->warnings(), std::back_inserter(all));
    return all;
}

const Totals& Trace::totals() const {
    return m_store->index().totals;
}

TimeRange Trace::span() const {
    return m_span;
}

std::string_view Trace::text(StringId id) const {
    const auto& strings = m_store->catalog().strings;
    return toNumber(id) < strings.size() ? strings[toNumber(id)] : kLostName;
}

const Signature& Trace::signature(SignatureId id) const {
    return lookUp(m_store->catalog().signatures, id);
}

const Enumeration& Trace::enumeration(EnumId id) const {
    return lookUp(m_store->catalog().enumerations, id);
}

const Catalog& Trace::catalog() const {
    return m_store->catalog();
}

std::span<const Track> Trace::tracks() const {
    return m_store->catalog().tracks;
}

const Track& Trace::track(TrackId id) const {
    return lookUp(m_store->catalog().tracks, id);
}

std::optional<TrackId> Trace::ancestor(TrackId id, TrackKind kind) const {
    std::optional<TrackId> at = id;
    while (at && track(*at).kind != kind) at = track(*at).parent;
    return at;
}

std::uint32_t Trace::rowCount(TrackId id) const {
    return lookUp(m_store->index().tracks, id).rowCount;
}

std::uint64_t Trace::eventCount(TrackId id) const {
    return lookUp(m_store->index().tracks, id).root.count;
}

std::uint64_t Trace::eventCount() const {
    return m_store->index().eventCount();
}

bool Trace::holds(TrackId id, EventKind kind) const {
    return (lookUp(m_store->index().tracks, id).root.kinds & kindBit(kind)) != 0;
}

std::optional<Time> Trace::pausedSince(TrackId process) const {
    const Properties& properties = track(process).properties;
    const auto found = properties.find(property::kPausedSince);
    if (found == properties.end()) return std::nullopt;
    const std::string& digits = found->second;
    Time since = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), since).ec != std::errc())
        return std::nullopt;
    return clampTime(since);
}

std::optional<PlacedEvent> Trace::event(EventId id) const {
    std::optional<PlacedEvent> event;
    viewOf(*m_store, id.track).at(id.position, [&](const Found& found) { event = place(id.track, found); });
    return event;
}

std::vector<PlacedEvent> Trace::eventsFrom(EventId first, std::uint64_t count) const {
    std::vector<PlacedEvent> events;
    viewOf(*m_store, first.track).from(first.position, count, [&](const Found& found) {
        events.push_back(place(first.track, found));
    });
    return events;
}

std::string Trace::resultText(const Event& event) const {
    const Catalog& catalog = m_store->catalog();
    const EnumId names = lookUp(catalog.signatures, event.signature).result;
    if (event.has(EventFlags::NeverReturned) || (names == EnumId::None && event.result == 0)) return {};
    return formatValue(Value::number(std::int64_t{event.result}), ValueKind::Enum,
                       lookUp(catalog.enumerations, names));
}

EventDetails Trace::details(EventId id) const {
    const Catalog& catalog = m_store->catalog();
    EventDetails details;
    viewOf(*m_store, id.track).at(id.position, [&](const Found& found) {
        const std::vector<Field>& fields = lookUp(catalog.signatures, found.event.signature).fields;
        std::vector<Value> stored;
        const auto owner = m_store->values(found.page, found.index, stored);
        for (const Value& value : stored)
            details.values.push_back(
                {{}, value.form, value.bits, Bytes(value.bytes.begin(), value.bytes.end())});
        details.result = resultText(found.event);
        details.values.resize(std::max(details.values.size(), fields.size()));
        for (std::size_t i = 0; i < details.values.size(); ++i) {
            NamedValue& value = details.values[i];
            value.field = i < fields.size() ? fields[i] : Field{fmt::format("value {}", i)};
            value.text = formatValue({value.form, value.bits, value.bytes}, value.field.kind,
                                     lookUp(catalog.enumerations, value.field.enumeration));
            if (value.field.kind == ValueKind::Timestamp && value.form == Value::Form::Number)
                value.text = relativeToStart(static_cast<Time>(value.bits), found.event);
        }
    });
    return details;
}

std::uint64_t Trace::countBefore(TrackId track, Time time) const {
    return viewOf(*m_store, track).countBefore(time);
}

void Trace::forEachEvent(TrackId track, TimeRange range, const std::function<void(const PlacedEvent&)>& visit,
                         const std::stop_token& stop) const {
    viewOf(*m_store, track).overlapping(range, [&](const Found& found) { visit(place(track, found)); }, stop);
}

void Trace::forEachEventWithValues(TrackId track, TimeRange range, const ValuesVisitor& visit,
                                   const std::stop_token& stop) const {
    std::vector<Value> values;
    const auto read = [&](const Found& found) {
        const auto owner = m_store->values(found.page, found.index, values);
        visit(place(track, found), values);
    };
    viewOf(*m_store, track).overlapping(range, read, stop);
}

void Trace::visitWithValues(EventId id, const ValuesVisitor& visit) const {
    viewOf(*m_store, id.track).at(id.position, [&](const Found& found) {
        std::vector<Value> values;
        const auto owner = m_store->values(found.page, found.index, values);
        visit(place(id.track, found), values);
    });
}

std::vector<DrawItem> Trace::drawList(TrackId track, TimeRange range, int pixels) const {
    range = {clampTime(range.begin), clampTime(range.end)};
    if (range.length() <= 0 || pixels <= 0) return {};
    // The widest cells that are no wider than a pixel.
    const auto pixelLength = static_cast<std::uint64_t>(std::max(range.length() / pixels, Time{1}));
    std::vector<DrawItem> items =
        viewOf(*m_store, track).fold(range, static_cast<int>(std::bit_width(pixelLength)) - 1);
    if (!holds(track, EventKind::Sample)) return items;
    const std::uint64_t next = countBefore(track, items.empty() ? range.begin : items.front().start);
    if (const auto earlier = next > 0 ? event({track, next - 1}) : std::nullopt)
        items.insert(items.begin(), toDrawItem(*earlier, earlier->row, earlier->id.position));
    return items;
}

std::optional<PlacedEvent> Trace::hitTest(TrackId track, std::uint32_t row, Time time, Time tolerance) const {
    constexpr int kSteps = 256;
    time = clampTime(time);
    for (const Time reach : {Time{0}, std::clamp(tolerance, Time{0}, kMaxTime - 1)}) {
        // The first pass finds only an event that is there at `time`, which beats one that ends then.
        const TimeRange around{time - reach - (reach > 0 ? 1 : 0), time + reach + 1};
        std::optional<DrawItem> nearest;
        for (const DrawItem& item : drawList(track, around, kSteps)) {
            if (item.row != row || distance(item, time) > reach) continue;
            if (!nearest || distance(item, time) < distance(*nearest, time)) nearest = item;
        }
        if (nearest) return event({track, nearest->position});
    }
    return std::nullopt;
}

std::optional<PlacedEvent> Trace::callOf(const Event& work) const {
    return isDeviceWork(work.kind) ? findCall(*m_store, work.correlation) : std::nullopt;
}

std::vector<PlacedEvent> Trace::workOf(const Event& call) const {
    std::vector<PlacedEvent> work;
    if (call.kind != EventKind::Call) return work;
    forEachCorrelated(*m_store, call.correlation, kDeviceWork, [&](const PlacedEvent& event) {
        if (work.size() < kMaxWorkOfCall) work.push_back(event);
    });
    std::stable_sort(work.begin(), work.end(), comesBefore);
    return work;
}

void Trace::forEachFlowPoint(TimeRange range, const std::function<void(const FlowPoint&)>& visit,
                             const std::stop_token& stop) const {
    const auto read = [&](const Found& found) { visit(toFlowPoint(found.event)); };
    SequenceView(*m_store, m_store->index().flows).overlapping(range, read, stop);
}

void Trace::forEachPointOfFlow(std::uint64_t id, const std::function<void(const FlowPoint&)>& visit) const {
    const auto read = [&](const Found& found) { visit(toFlowPoint(found.event)); };
    SequenceView(*m_store, m_store->index().flows).correlated(id, kAnyKind, read);
}

void Trace::forEachLaunch(TimeRange range, const std::function<void(const Launch&)>& visit,
                          const std::stop_token& stop) const {
    const auto read = [&](const Found& found) { visit(m_store->launch(found.page, found.index)); };
    SequenceView(*m_store, m_store->index().launches).overlapping(range, read, stop);
}

std::uint64_t Trace::launchCount() const {
    return m_store->index().launches.root.count;
}

Launch Trace::launch(std::uint64_t number) const {
    const std::uint64_t count = launchCount();
    if (number >= count) {
        const std::string launches = count == 0   ? "no kernel launches"
                                     : count == 1 ? "only launch 0"
                                                  : fmt::format("launches 0 to {}", count - 1);
        throw Error(fmt::format("There is no launch {}: the trace has {}.", number, launches));
    }
    std::optional<Launch> launch;
    SequenceView(*m_store, m_store->index().launches).at(number, [&](const Found& found) {
        launch = m_store->launch(found.page, found.index);
    });
    if (!launch) throw Error(fmt::format("Launch {} lies in a damaged part of the file.", number));
    // Only the device knew the stream.
    if (track(launch->stream).kind == TrackKind::Process) {
        if (const auto kernel = kernelEventOf(*launch)) launch->stream = kernel->id.track;
    }
    return std::move(*launch);
}

std::optional<std::uint64_t> Trace::launchOf(const Event& event) const {
    const bool isCall = event.kind == EventKind::Call;
    std::optional<std::uint64_t> number;
    if (event.correlation == 0 || (!isCall && event.kind != EventKind::Kernel)) return number;
    SequenceView(*m_store, m_store->index().launches)
        .correlated(event.correlation, kAnyKind, [&](const Found& found) {
            if (!number && (isCall || found.event.part == event.part)) number = found.position;
        });
    return number;
}

std::optional<PlacedEvent> Trace::callOf(const Launch& launch) const {
    return findCall(*m_store, launch.correlation);
}

std::optional<PlacedEvent> Trace::kernelEventOf(const Launch& launch) const {
    std::optional<PlacedEvent> kernel;
    forEachCorrelated(*m_store, launch.correlation, kindBit(EventKind::Kernel),
                      [&](const PlacedEvent& event) {
                          if (!kernel && event.part == launch.part) kernel = event;
                      });
    return kernel;
}

std::optional<Dump> Trace::dumpOf(const Launch& launch) const {
    std::optional<Dump> dump;
    SequenceView(*m_store, m_store->index().dumps)
        .correlated(launch.correlation, kAnyKind, [&](const Found& found) {
            if (found.event.part == launch.part) dump = m_store->dump(found.page, found.index);
        });
    return dump;
}

std::uint64_t Trace::dumpCount() const {
    return m_store->index().dumpCount;
}

const Kernel& Trace::kernel(KernelId id) const {
    return lookUp(m_store->catalog().kernels, id);
}

const CodeObject* Trace::codeObject(CodeObjectId id) const {
    const CodeObject& found = lookUp(m_store->catalog().codeObjects, id);
    return id != CodeObjectId::None && found != CodeObject{} ? &found : nullptr;
}

const CallStack& Trace::callStack(StackId id) const {
    return lookUp(m_store->catalog().stacks, id);
}

std::span<const Program> Trace::programs() const {
    return std::span(m_store->catalog().programs).subspan(1);
}

const Program* Trace::program(ProgramId id) const {
    const std::size_t number = toNumber(id);
    return number >= 1 && number <= programs().size() ? &programs()[number - 1] : nullptr;
}

void Trace::forEachAllocation(const std::function<void(const AllocationLifetime&)>& visit,
                              const std::stop_token& stop) const {
    const auto read = [&](const Found& found) { visit(m_store->allocation(found.page, found.index)); };
    SequenceView(*m_store, m_store->index().allocations).overlapping({}, read, stop);
}

std::uint64_t Trace::allocationCount() const {
    return m_store->index().allocations.root.count;
}

std::optional<AllocationLifetime> Trace::allocation(std::uint64_t position) const {
    std::optional<AllocationLifetime> lifetime;
    SequenceView(*m_store, m_store->index().allocations).at(position, [&](const Found& found) {
        lifetime = m_store->allocation(found.page, found.index);
    });
    return lifetime;
}

const std::map<std::string, Blob>& Trace::sourceFiles() const {
    return m_store->catalog().sourceFiles;
}

void Trace::readBlob(Blob blob, std::uint64_t offset, std::span<std::byte> into) const {
    if (offset > blob.size || into.size() > blob.size - offset) {
        throw Error(fmt::format("Cannot read {} at offset {} of saved data that holds {}.",
                                formatCount(into.size(), "byte"), offset, formatCount(blob.size, "byte")));
    }
    if (!into.empty()) m_store->readBlob(blob, offset, into);
}

std::vector<std::uint64_t> Trace::chunksOf(Blob blob) const {
    return blob.size == 0 ? std::vector<std::uint64_t>() : m_store->chunksOf(blob);
}

Bytes Trace::readBlob(Blob blob, std::uint64_t limit) const {
    if (blob.size > limit) {
        throw Error(fmt::format("Saved data of {} is more than the {} that can be loaded at once.",
                                formatBytes(blob.size), formatBytes(limit)));
    }
    // Reading the last byte shows that the size is true, before memory is taken for it.
    if (std::byte last{}; blob.size > 0) readBlob(blob, blob.size - 1, {&last, 1});
    Bytes bytes(blob.size);
    readBlob(blob, 0, bytes);
    return bytes;
}

}  // namespace lanescope
