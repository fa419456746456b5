#include "core/import/collectives/debug_line.h"

#include <algorithm>
#include <chrono>

#include "core/base/decimal.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"

namespace lanescope::import {
namespace {

using collectives::Key;

constexpr std::size_t kLeastDecimals = 3;

bool isOfName(char letter) {
    return isDigit(letter) || (toLower(letter) >= 'a' && toLower(letter) <= 'z') || letter == '-' ||
           letter == '_' || letter == '.';
}

/// Removes and returns the letters at the end that `accept` likes.
std::string_view takeLast(std::string_view& text, bool (*accept)(char)) {
    std::size_t start = text.size();
    while (start > 0 && accept(text[start - 1])) --start;
    const std::string_view taken = text.substr(start);
    text.remove_suffix(taken.size());
    return taken;
}

bool takeEnding(std::string_view& text, std::string_view ending) {
    if (!text.ends_with(ending)) return false;
    text.remove_suffix(ending.size());
    return true;
}

/// "2026-01-31 21:46:30.538653", or seconds since 1970.
std::optional<Time> parseTimestamp(std::string_view text) {
    if (textAfter(text, ".").size() < kLeastDecimals) return std::nullopt;
    if (!contains(text, ":")) return parseScaled(text, 9);
    std::array<unsigned, 5> parts{};
    for (unsigned& part : parts) {
        const std::size_t end = text.find_first_of("-: T");
        const auto number = parseNumber<std::uint16_t>(text.substr(0, end));
        if (!number || end == std::string_view::npos) return std::nullopt;
        part = *number;
        text.remove_prefix(end + 1);
    }
    using namespace std::chrono;
    const auto [y, m, d, hour, minute] = parts;
    const year_month_day date{year(static_cast<int>(y)), month(m), day(d)};
    const std::optional<Time> second = parseScaled(text, 9);
    if (!date.ok() || y < 1970 || y > 2100 || !second || *second < 0 || *second > Time{61'000'000'000})
        return std::nullopt;
    return nanoseconds((sys_days(date) + hours(hour) + minutes(minute)).time_since_epoch()).count() + *second;
}

std::optional<DebugPrefix> parsePrefix(std::string_view text) {
    DebugPrefix prefix;
    if (!takeEnding(text, "]")) return std::nullopt;
    const auto device = parseNumber<std::uint16_t>(takeLast(text, isDigit));
    if (device && !takeEnding(text, "-")) prefix.device = *device;
    if (!takeEnding(text, " [")) return std::nullopt;
    const auto thread = parseNumber<std::uint32_t>(takeLast(text, isDigit));
    if (!thread || !takeEnding(text, ":")) return std::nullopt;
    const auto process = parseNumber<std::uint32_t>(takeLast(text, isDigit));
    if (!process || !takeEnding(text, ":")) return std::nullopt;
    prefix.thread = *thread;
    prefix.process = *process;
    prefix.host = takeLast(text, isOfName);
    if (takeEnding(text, "] ")) prefix.time = parseTimestamp(text.substr(text.rfind('[') + 1));
    return prefix.host.empty() ? std::nullopt : std::optional(prefix);
}

std::optional<std::uint64_t> numberOf(std::string_view word) {
    if (word == "(nil)") return 0;
    if (word.starts_with("0x")) return parseNumber(word.substr(2), 16);
    return word.starts_with('-') ? std::optional<std::uint64_t>(parseInteger(word)) : parseNumber(word);
}

/// Takes "WORD VALUE", if that is what the text starts with.
bool takePair(std::string_view& text, std::string_view word, Key key, collectives::ApiCall& call) {
    std::string_view rest = text;
    if (takeUpTo(rest, ' ') != word) return false;
    const std::string_view value = takeUpTo(rest, ' ');
    if (kindOf(key) == ValueKind::Pointer && !value.starts_with("0x") && value != "(nil)" && value != "0")
        return false;
    const std::optional<std::uint64_t> number =
        key == Key::OpCount ? parseNumber(value, 16) : numberOf(value);
    if (!number) return false;
    call.set(key, *number);
    text = rest;
    return true;
}

/// Leaves only what a recording of the same call would have.
void tidy(std::string_view name, collectives::ApiCall& call) {
    if (call.get(Key::Bias) == 0) call.clear(Key::Bias);
    if (name != "Send" && name != "Recv") return;
    call.set(Key::Peer, call.get(Key::Root));
    call.clear(Key::Root);
    call.clear(Key::Reduction);
    if (name == "Send") call.set(Key::SendBuffer, call.get(Key::ReceiveBuffer));
    call.clear(name == "Send" ? Key::ReceiveBuffer : Key::SendBuffer);
}

}  // namespace

std::optional<DebugLine> parseDebugLine(std::string_view line) {
    constexpr std::string_view kInfo = " NCCL INFO ";
    constexpr std::string_view kWarning = " NCCL WARN ";
    if (const std::size_t mark = line.rfind(kInfo); mark != std::string_view::npos)
        return DebugLine{parsePrefix(line.substr(0, mark)), false, line.substr(mark + kInfo.size())};
    const std::size_t mark = line.rfind(kWarning);
    if (mark == std::string_view::npos) return std::nullopt;
    // The place in the library's source stands between the two.
    return DebugLine{parsePrefix(line.substr(0, line.rfind("] ", mark) + 1)), true,
                     line.substr(mark + kWarning.size())};
}

std::optional<DebugCall> parseDebugCall(std::string_view message) {
    DebugCall parsed{takeUpTo(message, ' ')};
    if (!takeEnding(parsed.name, ":") || parsed.name.empty() || !std::ranges::all_of(parsed.name, isOfName))
        return std::nullopt;
    const auto take = [&](std::string_view word, Key key) {
        return takePair(message, word, key, parsed.call);
    };
    if (!take("opCount", Key::OpCount) || !take("sendbuff", Key::SendBuffer) ||
        !take("recvbuff", Key::ReceiveBuffer))
        return std::nullopt;
    take("acc", Key::Bias);
    if (!take("count", Key::Count) || !take("datatype", Key::DataType) || !take("op", Key::Reduction) ||
        !take("root", Key::Root) || !take("comm", Key::Comm))
        return std::nullopt;
    std::string_view size = textAfter(takeUpTo(message, ' '), "[nranks=");
    const auto ranks = takeEnding(size, "]") ? parseNumber<std::uint32_t>(size) : std::nullopt;
    if (!ranks || !take("stream", Key::Stream)) return std::nullopt;
    parsed.call.set(Key::RankCount, *ranks);
    if (!message.empty() && (!take("task", Key::Task) || !take("globalrank", Key::Rank) || !message.empty()))
        return std::nullopt;
    tidy(parsed.name, parsed.call);
    return parsed;
}

bool holdsPartOfCall(std::string_view line) {
    return containsAny(line, {": opCount ", " sendbuff ", "[nranks="});
}

std::optional<std::uint64_t> numberAfter(std::string_view message, std::string_view word) {
    while (!message.empty()) {
        if (takeUpTo(message, ' ') != word) continue;
        // One version leaves out the blank before the dash that follows.
        std::string_view value = takeUpTo(message, ' ');
        takeEnding(value, "-");
        return numberOf(value);
    }
    return std::nullopt;
}

std::optional<KernelMark> parseKernelMark(std::string_view message) {
    if (takeUpTo(message, '[') != "## ") return std::nullopt;
    const std::optional<Time> time = parseScaled(trimmed(takeUpTo(message, ']')), 9);
    takeUpTo(message, '[');
    const auto rank = parseNumber<std::uint32_t>(takeUpTo(message, ':'));
    std::string_view place = takeUpTo(message, ']');
    // Newer versions add the channel.
    const auto block = parseNumber<std::uint32_t>(place.substr(0, place.find_first_of(":-")));
    message = trimmed(message);
    std::string_view counts = takeUpTo(message, ' ');
    const auto opCount = parseNumber(takeUpTo(counts, '-'), 16);
    const std::string_view kind = takeUpTo(message, ' ');
    if (!time || !rank || !block || !opCount || (kind != "KL" && kind != "KE")) return std::nullopt;
    KernelMark mark{*time, *rank, *block, *opCount};
    std::string_view bus = textAfter(message, "busId ");
    mark.bus = takeUpTo(bus, ' ');
    if (kind == "KE") return mark;
    if (message.starts_with("HWID ")) message = textAfter(trimmed(message.substr(5)), " ");
    mark.kernel = takeUpTo(message, ' ');
    return mark.kernel.empty() ? std::nullopt : std::optional(mark);
}

}  // namespace lanescope::import
