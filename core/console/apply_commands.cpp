// The commands that go over many lanes or threads.

#include <fmt/core.h>
#include <regex.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/console/command_table.h"
#include "core/console/context.h"
#include "core/console/lane_filters.h"

namespace lanescope::console {
namespace {

constexpr std::uint64_t kMostThreads = 1 << 20;
constexpr unsigned kDeepestApply = 8;
/// Then a command over millions of lanes stops.
constexpr std::size_t kMostOutput = 256 << 20;

void checkProgress(const Context& context) {
    context.checkInterrupt();
    if (context.result.output.size() > kMostOutput)
        throw Error("The output is too long; name fewer threads.");
}

/// One `apply`. It puts the selection back when it ends.
class Application {
public:
    /// `what` is "lane" or "thread".
    Application(std::string_view arguments, std::string_view what, std::string_view options, Context& context)
        : m_context(context), m_focus(context.session.focus()), m_appliedLane(context.appliedLane) {
        if (arguments.empty()) throw Error(fmt::format("Please specify a {} ID list", what));
        if (context.depth == kDeepestApply) throw Error("The command is nested too deeply.");
        std::string_view rest = arguments;
        m_isForAll = takeWord(rest) == "all";
        if (!m_isForAll) rest = takeIds(arguments, what);
        m_options = takeOptions(rest, options);
        if (has("-c") && has("-s"))
            throw Error(fmt::format("{} apply: -c and -s are mutually exclusive", what));
        if (rest.empty() && m_isForAll)
            throw Error(fmt::format("Please specify a command at the end of '{} apply all'", what));
        if (rest.empty()) throw Error(fmt::format("Please specify a command following the {} ID list", what));
        m_command = rest;
        ++context.depth;
    }

    ~Application() {
        --m_context.depth;
        m_context.appliedLane = m_appliedLane;
        m_context.repeatedLine.clear();
        try {
            m_context.session.selectThread(m_focus.thread);
            if (m_focus.lane != m_context.session.selectedLane()) m_context.session.selectLane(m_focus.lane);
            if (m_focus.frame != 0) m_context.session.selectFrame(m_focus.frame);
        } catch (const std::exception&) {
            // The command has run that wave to its end, or out of that frame.
            m_context.listing.reset();
        }
    }

    Application(const Application&) = delete;
    Application& operator=(const Application&) = delete;

    /// In the order given. Empty for all.
    const std::vector<IdRange>& ids() const { return m_ids; }
    const std::vector<std::string_view>& options() const { return m_options; }
    bool has(std::string_view option) const { return std::ranges::count(m_options, option) != 0; }

    void run(std::string_view heading) {
        checkProgress(m_context);
        std::string& output = m_context.result.output;
        const std::size_t start = output.size();
        if (!has("-q")) m_context.say(fmt::format("\n{}:", heading));
        const std::size_t afterHeading = output.size();
        try {
            runCommandLine(m_command, m_context);
        } catch (const Error& error) {
            if (!has("-c") && !has("-s")) throw;
            has("-c") ? m_context.say(error.what()) : output.resize(afterHeading);
        }
        if (has("-s") && output.size() == afterHeading) output.resize(start);
    }

private:
    /// Returns what follows them.
    std::string_view takeIds(std::string_view arguments, std::string_view what) {
        const auto isId = [](std::string_view text) {
            return text.find_first_of("0123456789") == (text.starts_with('-') ? 1 : 0);
        };
        if (!isId(arguments)) throw Error(fmt::format("Invalid {} ID: {}", what, arguments));
        while (isId(arguments))
            m_ids.push_back(parseIds(takeWord(arguments), fmt::format("{} ID", what)).at(0));
        return arguments;
    }

    Context& m_context;
    LaneFocus m_focus;
    std::optional<std::uint32_t> m_appliedLane;
    bool m_isForAll = false;
    std::vector<IdRange> m_ids;
    std::vector<std::string_view> m_options;
    std::string_view m_command;
};

class Pattern {
public:
    explicit Pattern(const std::string& text) {
        const int error = ::regcomp(&m_compiled, text.c_str(), REG_NOSUB);
        if (error == 0) return;
        std::array<char, 128> message{};
        ::regerror(error, &m_compiled, message.data(), message.size());
        throw Error(fmt::format("Invalid regexp ({}): {}", message.data(), text));
    }
    ~Pattern() { ::regfree(&m_compiled); }
    Pattern(const Pattern&) = delete;
    Pattern& operator=(const Pattern&) = delete;

    bool isIn(const std::string& text) const {
        return ::regexec(&m_compiled, text.c_str(), 0, nullptr, 0) == 0;
    }

private:
    regex_t m_compiled{};
};

}  // namespace

void laneApplyCommand(std::string_view arguments, Context& context) {
    Application application(arguments, "lane", "-all -active -inactive -q -c -s", context);
    const WaveInfo wave = context.liveWave();
    const std::uint64_t size = wave.lanes.size();
    for (const IdRange& range :
         application.ids().empty() && size > 0 ? std::vector<IdRange>{{0, size - 1}} : application.ids()) {
        for (std::uint64_t lane = range.first; lane <= range.last && lane < size; ++lane) {
            if (!passes(wave.lanes[lane].state, application.options())) continue;
            context.appliedLane = static_cast<std::uint32_t>(lane);
            if (lane < wave.usedLanes) context.session.selectLane(*context.appliedLane);
            application.run(
                fmt::format("Lane {} ({})", lane, laneTargetId(wave, static_cast<std::uint32_t>(lane))));
        }
        if (range.last >= size)
            context.complain(
                fmt::format("warning: Lane {} does not exist on this thread.", std::max(range.first, size)));
    }
}

void threadApplyCommand(std::string_view arguments, Context& context) {
    Application application(arguments, "thread", "-ascending -q -c -s", context);
    const bool isForAll = application.ids().empty();
    context.appliedLane.reset();
    for (const IdRange& range : isForAll ? std::vector<IdRange>{{1, UINT64_MAX}} : application.ids()) {
        std::vector<ThreadNumber> threads = liveThreads({range}, kMostThreads + 1, context.session);
        if (threads.size() > kMostThreads) throw Error("There are more than a million threads; name fewer.");
        if (threads.empty() && !isForAll)
            context.complain(fmt::format("warning: Unknown thread {}", range.first));
        if (isForAll && !application.has("-ascending")) std::ranges::reverse(threads);
        for (const ThreadNumber thread : threads) {
            const WaveInfo wave = context.wave(thread);
            if (wave.state == WaveState::Ended) continue;
            context.session.selectThread(thread);
            application.run(fmt::format("Thread {} ({})", thread, waveTargetId(wave)));
        }
    }
}

void threadFindCommand(std::string_view arguments, Context& context) {
    if (arguments.empty()) throw Error("Command requires an argument.");
    const Pattern pattern{std::string(arguments)};
    bool any = false;
    for (auto thread = context.session.nextLiveThread(1); thread;
         thread = context.session.nextLiveThread(*thread + 1)) {
        checkProgress(context);
        const WaveInfo wave = context.wave(*thread);
        for (std::uint32_t lane = 0; lane < std::max(wave.usedLanes, 1U); ++lane) {
            const std::string id = laneTargetId(wave, lane);
            if (!pattern.isIn(id)) continue;
            context.say(fmt::format("Thread {}{} has target id '{}'", *thread,
                                    wave.isHostThread() ? "" : fmt::format(", lane {}", lane), id));
            any = true;
        }
    }
    if (!any) context.say(fmt::format("No threads match '{}'.", arguments));
}

}  // namespace lanescope::console
