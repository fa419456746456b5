// The lane console, and long work, at a real terminal.

#include <gtest/gtest.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>

#include "core/base/unique_fd.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

class Terminal {
public:
    /// `words` are those of env: variables, and a command.
    explicit Terminal(std::vector<std::string> words) {
        words.insert(words.begin(), "env");
        std::vector<char*> arguments(words.size() + 1);
        std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
        int master = -1;
        const winsize size{24, 200, 0, 0};
        m_child = ::forkpty(&master, nullptr, nullptr, &size);
        if (m_child == 0) {
            std::signal(SIGINT, SIG_DFL);
            ::execvp("env", arguments.data());
            ::_exit(127);
        }
        m_master = UniqueFd(master);
    }
    ~Terminal() {
        if (m_child > 0) ::kill(m_child, SIGKILL);
    }
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;

    void type(std::string_view keys) const {
        ASSERT_EQ(::write(m_master.get(), keys.data(), keys.size()), std::ssize(keys));
    }

    /// Reads until `text` has appeared, and forgets all up to its end.
    testing::AssertionResult shows(std::string_view text) {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
        while (m_screen.find(text) == std::string::npos) {
            pollfd ready{m_master.get(), POLLIN, 0};
            std::array<char, 4096> piece{};
            const ssize_t got =
                ::poll(&ready, 1, 60'000) > 0 ? ::read(m_master.get(), piece.data(), piece.size()) : 0;
            if (got <= 0 || std::chrono::steady_clock::now() > deadline)
                return testing::AssertionFailure() << "The terminal shows:\n" << m_screen;
            m_screen.append(piece.data(), got);
        }
        m_screen.erase(0, m_screen.find(text) + text.size());
        return testing::AssertionSuccess();
    }

    int exitStatus() {
        int status = -1;
        ::waitpid(std::exchange(m_child, 0), &status, 0);
        return status;
    }

private:
    pid_t m_child = 0;
    UniqueFd m_master;
    std::string m_screen;
};

ProcessResult recordScale(const std::string& capture) {
    return runLanescope(
        {"record", "--emulate", "--dump", "-o", capture, "--", buildPath("tests/programs/system/cli_scale")});
}

TEST(LanesAtATerminal, CompletesRecallsAndQuits) {
    const ScratchFolder folder;
    const std::string capture = folder / "run.lsc";
    ASSERT_EQ(recordScale(capture).status, 0);

    Terminal terminal({"TERM=dumb", buildPath("bin/lanescope"), "lanes", capture, "--launch", "0"});
    ASSERT_TRUE(terminal.shows("(lanes) "));
    terminal.type("pri\t$_lane_count\n");
    ASSERT_TRUE(terminal.shows("print $_lane_count"));
    ASSERT_TRUE(terminal.shows("$1 = 64"));
    ASSERT_TRUE(terminal.shows("(lanes) "));
    terminal.type("\x10\n");  // Ctrl+P recalls the last line.
    ASSERT_TRUE(terminal.shows("$2 = 64"));
    ASSERT_TRUE(terminal.shows("(lanes) "));
    terminal.type("quit\n");
    EXPECT_EQ(terminal.exitStatus(), 0);
}

TEST(LongWorkAtATerminal, ShowsHowFarItIsAndLeavesNothingWhenItIsCancelled) {
    const ScratchFolder folder;
    Terminal terminal({"TERM=xterm", "TMPDIR=" + folder.path().string(), buildPath("bin/lanescope"), "doctor",
                       "--self-test", "--emulate", "-o", folder / "result.tar.gz"});
    ASSERT_TRUE(terminal.shows("% after"));
    terminal.type("\x03");
    EXPECT_TRUE(terminal.shows("lanescope: Cancelled."));
    EXPECT_EQ(WTERMSIG(terminal.exitStatus()), SIGINT);
    for (const std::filesystem::path& left : std::filesystem::directory_iterator(folder.path()))
        EXPECT_TRUE(left.filename().string().starts_with("comgr")) << left;
}

TEST(LongWorkAtATerminal, AReplayShowsItsShare) {
    const ScratchFolder folder;
    const std::string capture = folder / "run.lsc";
    ASSERT_EQ(recordScale(capture).status, 0);
    Terminal terminal({"TERM=xterm", buildPath("bin/lanescope"), "replay", capture, "--launch", "0",
                       "--repeat", "1000000"});
    ASSERT_TRUE(terminal.shows("Replaying: "));
    ASSERT_TRUE(terminal.shows("% after"));
    terminal.type("\x03");
    EXPECT_EQ(WTERMSIG(terminal.exitStatus()), SIGINT);
}

}  // namespace
}  // namespace lanescope::test
