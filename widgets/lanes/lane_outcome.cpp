#include "widgets/lanes/lane_outcome.h"

#include "widgets/common/plain_text.h"

namespace lanescope {
namespace {

constexpr qsizetype kLongestReport = 500;

QString describeWatch(const Stop& stop) {
    const WatchEvent& event = stop.watch;
    if (event.hasLeftScope)
        return QString("Watchpoint %1 is deleted, since its function has been left.").arg(stop.breakpoint);
    return QString("Watchpoint %1: ").arg(stop.breakpoint) +
           displayText(event.oldValue.empty() ? event.newValue : event.oldValue + " → " + event.newValue);
}

QString describe(const Stop& stop) {
    QString message = displayText(stop.message).trimmed();
    switch (stop.reason) {
    case Stop::Reason::Stepped:
        return stop.returned.empty() ? "" : "It returned" + displayText(stop.returned).section('=', 1) + '.';
    case Stop::Reason::Breakpoint:
        return (QString("Stopped at breakpoint %1. ").arg(stop.breakpoint) + message).trimmed();
    case Stop::Reason::Watchpoint: return describeWatch(stop);
    case Stop::Reason::Interrupted: return "Interrupted.";
    case Stop::Reason::Found: return message;
    case Stop::Reason::NoHistory:
        return message.isEmpty() ? "There is nothing earlier."
                                 : message + " The buffer's History lists the launches that did.";
    case Stop::Reason::Fault:
    case Stop::Reason::LaunchEnded:
        return (message.isEmpty() ? displayText(stop.signal) + '.' : message) + " Restart runs it again.";
    }
    return {};
}

QString displayLines(std::string_view text) {
    QString lines;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        lines += displayText(line) + '\n';
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
    return lines;
}

}  // namespace

LaneDebugger::Outcome LaneDebugger::Outcome::of(const Stop& stop) {
    return {
        .report = describe(stop),
        .tone = stop.reason == Stop::Reason::Fault || stop.matches == false ? Tone::Alarming : Tone::Plain,
        .output = displayLines(stop.output)};
}

LaneDebugger::Outcome LaneDebugger::Outcome::of(const ConsoleResult& result,
                                                const std::optional<std::string>& typed) {
    const QString echo = typed ? "(lanes) " + displayLines(*typed + '\n') : QString();
    // The lanes view repeats an error or a fault, since the console may be narrow or out of sight.
    const QString trouble = QString::fromStdString(result.error.empty() ? result.output : result.error)
                                .section("\n[Switching", 0, 0);
    return {.report = result.success ? QString() : trouble.simplified().right(kLongestReport),
            .tone = Tone::Alarming,
            .output = echo + QString::fromStdString(result.output),
            .errorOutput = QString::fromStdString(result.error),
            .failed = !result.success && !result.error.empty()};
}

}  // namespace lanescope
