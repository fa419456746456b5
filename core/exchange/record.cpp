#include "core/exchange/record.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/decimal.h"
#include "core/base/strings.h"

namespace lanescope {
namespace {

constexpr std::array<std::pair<EventFlags, std::string_view>, 4> kFlags{
    {{EventFlags::Failed, "failed"},
     {EventFlags::Untimed, "untimed"},
     {EventFlags::NeverReturned, "unfinished"},
     {EventFlags::Disturbed, "disturbed"}}};
constexpr std::array<std::string_view, 3> kSteps{"start", "middle", "end"};

/// The first of the enumeration for a word that is not known.
template <typename Enum>
Enum enumOf(std::string_view word, Enum last) {
    for (unsigned number = 0; number <= toNumber(last); ++number) {
        if (toText(static_cast<Enum>(number)) == word) return static_cast<Enum>(number);
    }
    return Enum{};
}

void addCount(Fields& into, std::string_view name, std::uint64_t count) {
    if (count != 0) into.add({name, {}, count, ValueKind::Unsigned});
}

void addWord(Fields& into, std::string_view name, std::string_view word) {
    if (!word.empty()) into.add(textField(name, word));
}

/// A long one is in hexadecimal, so that neither a spreadsheet nor JavaScript rounds it.
void addId(Fields& into, std::string_view name, std::uint64_t id) {
    constexpr std::uint64_t kExactInSpreadsheets = 1'000'000'000'000'000;
    if (id != 0)
        into.add({name, {}, id, id < kExactInSpreadsheets ? ValueKind::Unsigned : ValueKind::Pointer});
}

void addDim3(Fields& into, std::string_view name, Dim3 size) {
    if (size != Dim3{}) into.addText(name, fmt::format("{}x{}x{}", size.x, size.y, size.z));
}

void addOffset(Fields& into, std::string_view name, std::optional<Time> time, Time start) {
    if (time) into.add(numberField(name, *time - start));
}

std::uint64_t countOf(FieldSpan attributes, std::string_view name) {
    return static_cast<std::uint64_t>(integerOf(attributes, name).value_or(0));
}

std::optional<Time> timeOf(FieldSpan attributes, std::string_view name, Time start) {
    const std::optional<Time> offset = integerOf(attributes, name);
    return offset ? std::optional(addTimes(start, *offset)) : std::nullopt;
}

}  // namespace

Time addTimes(Time a, Time b) {
    Time sum = 0;
    const bool isTime = a != Record::kNoTime && b != Record::kNoTime && !__builtin_add_overflow(a, b, &sum) &&
                        kMinTime < sum && sum < kMaxTime;
    return isTime ? sum : Record::kNoTime;
}

Geometry Geometry::ofWorkItems(Dim3 items, Dim3 block) {
    if (items == Dim3{}) return {.block = block};
    if (block.x == 0 || block.y == 0 || block.z == 0) return {.workItems = items};
    const auto groups = [](std::uint32_t all, std::uint32_t each) {
        return all / each + (all % each != 0 ? 1 : 0);
    };
    return {{groups(items.x, block.x), groups(items.y, block.y), groups(items.z, block.z)}, block, items};
}

Dim3 parseDim3(std::string_view text) {
    std::array<std::uint32_t, 3> sizes{1, 1, 1};
    std::size_t count = 0;
    for (auto at = text.begin(); count < sizes.size(); ++count) {
        at = std::find_if(at, text.end(), isDigit);
        if (at == text.end()) break;
        std::uint64_t size = 0;
        for (; at != text.end() && isDigit(*at); ++at)
            size = std::min<std::uint64_t>(size * 10 + (*at - '0'), UINT32_MAX);
        sizes[count] = static_cast<std::uint32_t>(size);
    }
    return count == 0 ? Dim3{} : Dim3{sizes[0], sizes[1], sizes[2]};
}

void addAttributes(const Record& record, Fields& into) {
    addWord(into, "kind", toText(record.kind));
    addId(into, "correlation", record.correlation);
    addCount(into, "bytes", record.bytes);
    addWord(into, "direction", toText(record.direction));
    std::string flags;
    for (const auto& [flag, word] : kFlags) {
        if (hasFlag(record.flags, flag)) flags.append(flags.empty() ? "" : " ").append(word);
    }
    if (!flags.empty()) into.addText("flags", std::move(flags));
    if (record.result != 0) into.add(numberField("code", record.result));
    addWord(into, "result", record.resultName);
    if (record.kind == EventKind::Sample) into.add(realField("value", record.value));
    addOffset(into, "queued", record.queued, record.start);
    addOffset(into, "submitted", record.submitted, record.start);
    if (record.kind != EventKind::Kernel) return;
    addWord(into, "api", toText(record.api));
    addDim3(into, "grid", record.geometry.grid);
    addDim3(into, "block", record.geometry.block);
    addDim3(into, "work_items", record.geometry.workItems.value_or(Dim3{}));
    addCount(into, "dynamic_lds", record.geometry.dynamicLds);
}

void readAttributes(FieldSpan attributes, Record& record) {
    record.kind = enumOf(textOf(attributes, "kind"), kLastEventKind);
    record.correlation = countOf(attributes, "correlation");
    record.bytes = countOf(attributes, "bytes");
    record.direction = enumOf(textOf(attributes, "direction"), CopyDirection::HostToHost);
    for (const auto& [flag, word] : kFlags) {
        if (contains(textOf(attributes, "flags"), word)) record.flags |= flag;
    }
    record.result = static_cast<std::int32_t>(countOf(attributes, "code"));
    record.resultName = textOf(attributes, "result");
    if (const FieldValue* value = findField(attributes, "value")) record.value = value->asReal().value_or(0);
    record.queued = timeOf(attributes, "queued", record.start);
    record.submitted = timeOf(attributes, "submitted", record.start);
    if (record.kind != EventKind::Kernel) return;
    record.api = enumOf(textOf(attributes, "api"), Api::Cuda);
    record.geometry = {parseDim3(textOf(attributes, "grid")),
                       parseDim3(textOf(attributes, "block")),
                       {},
                       static_cast<std::uint32_t>(countOf(attributes, "dynamic_lds"))};
    if (const Dim3 items = parseDim3(textOf(attributes, "work_items")); items != Dim3{})
        record.geometry.workItems = items;
}

void addAttributes(const AllocationLifetime& lifetime, Fields& into) {
    const Allocation& memory = lifetime.allocation;
    addWord(into, "kind", kAllocationKind);
    addWord(into, "memory", toText(memory.kind));
    into.add({"address", {}, memory.address, ValueKind::Pointer});
    addCount(into, "bytes", memory.size);
    addCount(into, "ordinal", memory.ordinal);
    if (memory.parent != 0) into.add({"parent", {}, memory.parent, ValueKind::Pointer});
    addCount(into, "offset", memory.offset);
    if (memory.device >= 0) into.add(numberField("device", memory.device));
    addOffset(into, "freed", lifetime.freed, lifetime.allocated);
}

void readAttributes(FieldSpan attributes, AllocationLifetime& lifetime) {
    Allocation& memory = lifetime.allocation;
    memory.kind = enumOf(textOf(attributes, "memory"), kLastMemoryKind);
    memory.address = countOf(attributes, "address");
    memory.size = countOf(attributes, "bytes");
    memory.ordinal = countOf(attributes, "ordinal");
    memory.parent = countOf(attributes, "parent");
    memory.offset = countOf(attributes, "offset");
    memory.device = static_cast<std::int32_t>(integerOf(attributes, "device").value_or(-1));
    lifetime.freed = timeOf(attributes, "freed", lifetime.allocated);
}

void addAttributes(const FlowPoint& point, Fields& into) {
    addWord(into, "kind", kFlowKind);
    addId(into, "correlation", point.id);
    addWord(into, "step", kSteps.at(toNumber(point.step)));
    if (point.bindsToNext) addWord(into, "flags", "next");
}

void readAttributes(FieldSpan attributes, FlowPoint& point) {
    point.id = countOf(attributes, "correlation");
    const auto step = std::ranges::find(kSteps, textOf(attributes, "step"));
    point.step = static_cast<FlowPoint::Step>((step - kSteps.begin()) % std::ssize(kSteps));
    point.bindsToNext = textOf(attributes, "flags") == "next";
}

}  // namespace lanescope
