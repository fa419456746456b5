// Recording on another machine, through a real sshd.

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include "tests/e2e/cli/one_sentence.h"
#include "tests/support/paths.h"
#include "tests/support/ssh_server.h"

namespace lanescope::test {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;
using testing::HasSubstr;
using testing::Not;

class Remote : public testing::Test {
protected:
    ProcessOptions options() const { return {{"PATH=" + m_server.searchPath()}, m_folder.path()}; }

    ProcessResult record(const Strings& words, const std::string& host = SshServer::kHost) const {
        Strings all{"record", "--host", host, "-o", "run.lsc"};
        all.insert(all.end(), words.begin(), words.end());
        return runLanescope(all, options());
    }

    /// Runs `meanwhile` in a shell once the program has done its work and sleeps. $! is `record`.
    ProcessResult interrupt(const std::string& meanwhile) const {
        return runProcess({"sh", "-c",
                           R"("$0" record --host "$1" --folder "$PWD" --emulate -o run.lsc -- \
                                  sh -c '"$0"; touch asleep; exec sleep 600' "$2" &
                              while [ ! -e asleep ] && kill -0 $!; do sleep 0.05; done; )" +
                               meanwhile + "; wait $!",
                           buildPath("bin/lanescope"), SshServer::kHost, m_program},
                          options());
    }

    nlohmann::json summary(const std::string& file = "run.lsc") const {
        return nlohmann::json::parse(runLanescope({"summary", "--json", file}, options()).out);
    }

    std::vector<fs::path> runsOnTheHost() const {
        std::vector<fs::path> runs;
        for (const fs::path& entry : fs::directory_iterator(m_server.cache())) {
            if (entry.filename().string().starts_with("run-")) runs.push_back(entry);
        }
        return runs;
    }

    SshServer m_server;
    ScratchFolder m_folder;
    std::string m_program = buildPath("tests/programs/system/cli_scale");
};

TEST_F(Remote, CopiesItselfOnceAndBringsTheCaptureBack) {
    const ProcessResult first = record({"--emulate", "--dump=sca.e", "--backtrace", "--", m_program});
    EXPECT_EQ(first.status, 0) << first;
    EXPECT_EQ(first.out, "3 inf\n");
    EXPECT_THAT(first.err, HasSubstr("Copying Lanescope"));
    EXPECT_EQ(summary()["kernels"], 2);
    EXPECT_EQ(runLanescope({"replay", "run.lsc", "--launch", "1"}, options()).status, 0);

    const ProcessResult second = record({"--emulate=gfx90a", "--exclude", "hipFree", "--", m_program});
    EXPECT_THAT(second.err, Not(HasSubstr("Copying")));
    EXPECT_EQ(summary()["excluded"]["hipFree"], 1);
    EXPECT_THAT(runsOnTheHost(), testing::IsEmpty());
    EXPECT_EQ(std::distance(fs::directory_iterator(m_folder.path()), {}), 1);
}

TEST_F(Remote, WordsStayTextAndTheStatusIsTheProgramsOwn) {
    const std::string odd = "it's \"$(touch made)\" `x` \\n %s !\n\x01 é";
    const fs::path folder = m_folder / "a 'b' $c";
    fs::create_directory(folder);
    const ProcessResult result = record({"--folder", folder, "--set", "ODD=" + odd, "--", "sh", "-c",
                                         R"(printf '%s|%s|%s|%s' "$PWD" "$ODD" "$0" "$1"; exit 7)", odd, ""});
    EXPECT_EQ(result.status, 7) << result;
    EXPECT_EQ(result.out, folder.string() + '|' + odd + '|' + odd + '|');
    EXPECT_EQ(summary()["ended"], "exit 7");
}

TEST_F(Remote, APrefixThatStartsSeveralRanksGivesOneCapture) {
    const ProcessResult result = record(
        {"--prefix", "mpirun --allow-run-as-root --oversubscribe -np 3", "--emulate", "--", m_program});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_EQ(summary()["kernels"], 6);
}

TEST_F(Remote, ASignalEndsTheProgramAndTheCaptureStillComes) {
    const ProcessResult result = interrupt("kill $!");
    EXPECT_EQ(result.status, 143) << result;
    EXPECT_EQ(summary()["kernels"], 2);
    EXPECT_EQ(summary()["ended"], "signal 15");
}

TEST_F(Remote, ALostConnectionEndsTheProgramAndLeavesTheCaptureOnTheHost) {
    const ProcessResult result = interrupt("pkill -KILL -P $! -x ssh");
    EXPECT_EQ(result.status, 125) << result;
    ASSERT_EQ(runsOnTheHost().size(), 1);
    const std::string run = runsOnTheHost().front();
    EXPECT_THAT(result.err, HasSubstr("stays in " + run));
    runProcess({"timeout", "60", "sh", "-c", R"(until [ -e "$0"/*.lsc ]; do sleep 0.05; done)", run});
    EXPECT_EQ(summary(run)["kernels"], 2);
    EXPECT_EQ(summary(run)["ended"], "signal 15");
}

TEST_F(Remote, TheOutputIsTreatedAsALocalRecordingsIs) {
    const auto recordTo = [&](const std::string& output) {
        return runLanescope({"record", "--host", SshServer::kHost, "-o", output, "--", "true"}, options());
    };
    ASSERT_EQ(::mkfifo((m_folder / "pipe").c_str(), 0600), 0);
    EXPECT_TRUE(failsWith(recordTo("pipe"), 125, "not an ordinary file"));
    EXPECT_TRUE(failsWith(recordTo("absent/run.lsc"), 125, "Cannot write 'absent/run.lsc'"));

    constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
    m_folder.write("private.lsc", "old");
    fs::permissions(m_folder / "private.lsc", kPrivate);
    fs::create_symlink("private.lsc", m_folder / "link.lsc");
    EXPECT_EQ(recordTo("link.lsc").status, 0);
    EXPECT_TRUE(fs::is_symlink(m_folder / "link.lsc"));
    EXPECT_EQ(summary("private.lsc")["ended"], "exit 0");
    EXPECT_EQ(fs::status(m_folder / "link.lsc").permissions(), kPrivate);
}

TEST_F(Remote, NamesWhatIsWrongAndKeepsTheOldCapture) {
    m_folder.write("run.lsc", "old");
    EXPECT_TRUE(failsWith(record({"--folder", "absent", "--", "true"}), 125, "no folder 'absent'"));
    EXPECT_TRUE(failsWith(record({"--set", "NAME", "--", "true"}), 125, "NAME=value"));
    const ProcessResult closed = record({"--", "true"}, "closed");
    EXPECT_EQ(closed.status, 125);
    EXPECT_THAT(closed.err, HasSubstr("Connection refused"));
    EXPECT_EQ(record({"--", "./absent"}).status, 127);
    EXPECT_TRUE(failsWith(record({"--delay", "soon", "--", "true"}), 125, "soon"));
    EXPECT_TRUE(failsWith(record({"--prefix", "true", "--", "true"}), 125, "No capture appeared"));
    EXPECT_EQ(fs::file_size(m_folder / "run.lsc"), 3);
    EXPECT_THAT(runsOnTheHost(), testing::IsEmpty());
}

}  // namespace
}  // namespace lanescope::test
