#include "core/collectives/log_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/communicator_ids.h"
#include "core/base/decimal.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"

namespace lanescope::collectives {
namespace {

constexpr std::string_view kContext = "context";
constexpr SlotUse kContextSlots[] = {{Slot::Thread, {}, "thread"},
                                     {Slot::Device, {}, "device"},
                                     {Slot::Captured, {}, "captured"},
                                     {Slot::GraphId, {}, "graphID"}};

/// "key : value" within `group : [...]`.
struct Pair {
    std::string_view group;
    std::string_view key;
    std::string_view value;
};

/// Takes the pairs up to the bracket that closes the entry. False if that never comes.
bool takePairs(std::string_view& text, std::vector<Pair>& pairs) {
    std::string_view group;
    for (int depth = 1; depth > 0;) {
        text.remove_prefix(std::min(text.find_first_not_of(" ,"), text.size()));
        if (text.starts_with(']')) {
            text.remove_prefix(1);
            group = {};
            --depth;
            continue;
        }
        const std::size_t colon = text.find_first_of(":[],");
        if (colon == std::string_view::npos || text[colon] != ':') return false;
        const std::string_view key = trimmed(text.substr(0, colon));
        text.remove_prefix(std::min(text.find_first_not_of(' ', colon + 1), text.size()));
        if (text.starts_with('[')) {
            if (++depth > 2) return false;
            group = key;
            text.remove_prefix(1);
            continue;
        }
        const std::size_t end = std::min(text.find_first_of(",]"), text.size());
        pairs.push_back({group, key, trimmed(text.substr(0, end))});
        text.remove_prefix(end);
    }
    return true;
}

std::optional<std::string_view> find(const std::vector<Pair>& pairs, std::string_view group,
                                     std::string_view key) {
    const auto found =
        std::ranges::find_if(pairs, [&](const Pair& it) { return it.key == key && it.group == group; });
    return found != pairs.end() ? std::optional(found->value) : std::nullopt;
}

std::pair<std::string_view, std::string_view> groupAndKeyOf(std::string_view word) {
    const std::size_t dot = word.find('.');
    return dot == std::string_view::npos ? std::pair(std::string_view(), word)
                                         : std::pair(word.substr(0, dot), word.substr(dot + 1));
}

std::optional<std::uint64_t> valueOf(std::string_view text, Slot slot) {
    if (text == "(nil)") return 0;
    if (slot == Slot::OpCount && !text.starts_with("0x")) return parseNumber(text, 16);
    if (const std::optional<std::uint64_t> number = numberIn(Value::text(text))) return number;
    // RCCL's converter can put labels such as "comm_001" in place of addresses and ids.
    const std::size_t bar = text.rfind('_');
    const auto ordinal =
        bar != std::string_view::npos ? parseNumber<std::uint32_t>(text.substr(bar + 1)) : std::nullopt;
    if (!ordinal) return std::nullopt;
    return slot == Slot::Thread ? *ordinal : (std::uint64_t{*ordinal} + 1) << 12;
}

bool readContext(const std::vector<Pair>& pairs, std::string_view group, LogEntry& entry) {
    for (const SlotUse& use : kContextSlots) {
        if (const auto text = find(pairs, group, use.word))
            entry[use.slot] = valueOf(*text, use.slot).value_or(entry[use.slot]);
    }
    // RCCL's converter adds these two.
    if (const auto text = find(pairs, group, "pid"))
        entry[Slot::Process] = valueOf(*text, Slot::Thread).value_or(entry[Slot::Process]);
    if (const auto text = find(pairs, group, "groupDepth"))
        entry[Slot::GroupDepth] = valueOf(*text, Slot::GroupDepth).value_or(entry[Slot::GroupDepth]);
    const std::optional<double> time = parseReal(find(pairs, group, "time").value_or(""));
    if (time) entry[Slot::Timestamp] = std::bit_cast<std::uint64_t>(*time);
    return time.has_value();
}

/// The text has the lower half of the new communicator, and the key as an address.
void mendSplit(LogEntry& entry) {
    const std::uint64_t last = entry[Slot::Rank];
    const bool isAddress = last > UINT32_MAX && static_cast<std::int64_t>(last) > 0;
    if (isAddress) {
        // Then the names are true, as in what RCCL's converter writes.
        entry[Slot::Rank] = std::exchange(entry[Slot::RankCount], std::exchange(entry[Slot::Comm], last));
        return;
    }
    entry[Slot::Comm] &= UINT32_MAX;
    entry[Slot::Rank] = static_cast<std::uint64_t>(std::int64_t{entry.number(Slot::Rank)});
}

/// What follows the entry's brackets.
bool readTail(std::string_view tail, LogEntry& entry) {
    if (const std::size_t start = tail.find('['); contains(tail, extra::kConfig)) {
        if (start == std::string_view::npos || !tail.ends_with(']')) return false;
        entry.remark = tail.substr(start + 1, tail.size() - start - 2);
        return true;
    }
    const std::span<const std::string_view> names =
        entry.function == Function::AllToAllv ? extra::kArrays : std::span(&extra::kDeviceList, 1);
    if (trimmed(tail, " ,").empty()) return true;
    for (const std::string_view name : names) {
        const std::string_view rest = textAfter(textAfter(tail, name), "[");
        const auto list = contains(rest, "]")
                              ? listIn(Value::text(rest.substr(0, rest.find(']'))), ValueKind::Text)
                              : std::nullopt;
        if (!list) return false;
        entry.lists.push_back(*list);
    }
    return true;
}

void appendValue(const LogEntry& entry, const SlotUse& use, std::string& into) {
    const std::uint64_t value = entry[use.slot];
    const auto out = std::back_inserter(into);
    const auto appendAddress = [&](std::uint64_t address) {
        address == 0 ? void(into += "(nil)") : void(fmt::format_to(out, "{:#x}", address));
    };
    if (use.key == Key::SplitKey) return appendAddress(value & UINT32_MAX);
    if (use.key == Key::OpCount) return void(fmt::format_to(out, "{:x}", value));
    if (use.key == Key::NewComm || kindOf(use.key) == ValueKind::Signed)
        return void(fmt::format_to(out, "{}", entry.number(use.slot)));
    if (use.key == Key::CommId || kindOf(use.key) == ValueKind::Unsigned)
        return void(fmt::format_to(out, "{}", value));
    appendAddress(value);
}

}  // namespace

std::optional<TextEntry> parseTextEntry(std::string_view line) {
    const std::string_view name = trimmed(takeUpTo(line, ':'));
    line = trimmed(line);
    std::vector<Pair> pairs;
    if (name.empty() || !trimmed(takeUpTo(line, '[')).empty() || !takePairs(line, pairs)) return std::nullopt;
    if (!find(pairs, kContext, "time")) {
        TextEntry informational;
        informational.entry.name = name;
        return pairs.size() == 1 && readContext(pairs, {}, informational.entry) ? std::optional(informational)
                                                                                : std::nullopt;
    }

    const Function function = functionCalled("nccl" + std::string(name)).value_or(Function::Other);
    if (function > Function::Other || (function == Function::Other && name != logNameOf(function)))
        return std::nullopt;
    TextEntry text{LogEntry(function)};
    LogEntry& entry = text.entry;
    for (const SlotUse& use : slotsOf(function)) {
        if (use.word.empty()) continue;
        const auto [group, key] = groupAndKeyOf(use.word);
        const std::optional<std::string_view> word = find(pairs, group, key);
        if (use.key == Key::Bias) text.layout = word ? Layout::B : Layout::A;
        const std::optional<std::uint64_t> value = word ? valueOf(*word, use.slot) : std::nullopt;
        if (word ? !value : use.key == Key::Comm) return std::nullopt;
        if (value) entry[use.slot] = *value;
    }
    if (function == Function::CommSplit) mendSplit(entry);
    return readContext(pairs, kContext, entry) && readTail(line, entry) ? std::optional(std::move(text))
                                                                        : std::nullopt;
}

void appendTextEntry(const LogEntry& entry, Layout layout, std::string& into) {
    const auto out = std::back_inserter(into);
    const auto time = std::bit_cast<double>(entry[Slot::Timestamp]);
    if (!entry.name.empty()) return void(fmt::format_to(out, "{} : [time : {:.6f}]", entry.name, time));

    fmt::format_to(out, "{} : [", logNameOf(entry.function));
    for (const SlotUse& use : slotsOf(entry.function)) {
        if (use.word.empty() || (use.key == Key::Bias && layout == Layout::A)) continue;
        const auto [group, key] = groupAndKeyOf(use.word);
        if (key == "addr") fmt::format_to(out, "{} : [", group);
        fmt::format_to(out, "{} : ", key);
        appendValue(entry, use, into);
        into += !group.empty() && key == "size" ? "], " : ", ";
    }
    fmt::format_to(out, "context : [time : {:.6f}, thread : {}, device : {}, captured : {}, graphID : {} ]]",
                   time, entry.number(Slot::Thread), entry.number(Slot::Device), entry.number(Slot::Captured),
                   entry[Slot::GraphId]);
    for (std::size_t i = 0; i < entry.lists.size(); ++i) {
        fmt::format_to(out, ", {} : [{}]",
                       entry.function == Function::AllToAllv ? extra::kArrays.at(i) : extra::kDeviceList,
                       fmt::join(entry.lists[i], ", "));
    }
    if (!entry.remark.empty()) fmt::format_to(out, ", {} : [{}]", extra::kConfig, entry.remark);
}

}  // namespace lanescope::collectives
