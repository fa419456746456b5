// The collector on spools that these tests write themselves: damaged ones, and those of collectors that died.

#include "capture/collector/collector.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <random>

#include "core/base/error.h"
#include "core/base/unique_fd.h"
#include "core/lsc/open.h"
#include "core/lsc/trace_builder.h"
#include "tests/support/heap.h"
#include "tests/support/scratch_folder.h"
#include "tests/unit/spool/fake_program.h"

namespace lanescope::spool {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Collecting : public testing::Test {
protected:
    CollectorOptions options() const { return {.output = m_output, .spoolParent = m_spools.path()}; }
    static std::string folderOf(const Collector& collector) { return collector.environment().at(0).second; }

    /// Leaves a partial file that names `spool`, as someone who means harm might send.
    fs::path forgePartial(const std::string& spool) const {
        TraceBuilder builder(m_folder / "forged.lsc");
        builder.info().spoolFolder = spool;
        builder.flush(Bytes(200));
        return builder.partialPath();
    }

    test::ScratchFolder m_folder;
    test::ScratchFolder m_spools;
    fs::path m_output = m_folder / "out.lsc";
    fs::path m_partial = m_folder / "out.lsc.partial";
};

TEST_F(Collecting, JoinsRecordsThatComeBeforeTheCallReturnsOrNever) {
    Collector collector(options());
    {
        FakeProgram program(folderOf(collector));
        program.beginLaunch(1);
        program.finishKernel(1);
        program.store(CallExitRecord{});
        program.beginLaunch(2);
    }
    const CollectedCapture capture = collector.finish({});
    EXPECT_EQ(capture.kernels, 2);
    EXPECT_EQ(capture.untimed, 1);
    const auto trace = openTrace(m_output);
    EXPECT_EQ(trace->kernelEventOf(trace->launch(0)).value().duration(), 10);
    EXPECT_TRUE(trace->callOf(trace->launch(1)).value().has(EventFlags::NeverReturned));
}

TEST_F(Collecting, RecoversEachRecordOnceFromTheMiddleOfARun) {
    constexpr Ticket kLaunches = 100'000;
    auto collector = std::make_unique<Collector>(options());
    auto program = std::make_unique<FakeProgram>(folderOf(*collector));
    // Enough to bring on a flush, after which the collector reads more that it never flushes.
    program->launch(1, kLaunches);
    program->beginLaunch(kLaunches);
    while (collector->poll().count() == 0) {
    }
    EXPECT_FALSE(canRecoverCapture(m_partial)) << "Its collector is alive.";
    collector.reset();
    EXPECT_GT(openTrace(m_partial)->launchCount(), 0);
    program->store(CallExitRecord{});
    program->finishKernel(kLaunches);
    EXPECT_THAT([&] { recoverCapture(m_partial, m_partial); },
                ThrowsMessage<Error>(HasSubstr("still running")));
    program.reset();

    ASSERT_TRUE(canRecoverCapture(m_partial));
    EXPECT_EQ(recoverCapture(m_partial, m_partial).kernels, kLaunches);
    const auto trace = openTrace(m_partial);
    EXPECT_EQ(trace->launchCount(), kLaunches);
    EXPECT_EQ(trace->eventCount(), 2 * kLaunches);
    EXPECT_EQ(trace->totals().byName.back().total, 10 * kLaunches);
    EXPECT_THAT(trace->warnings(), testing::IsEmpty());
    EXPECT_TRUE(fs::is_empty(m_spools.path()));
}

TEST_F(Collecting, KeepsTheSpoolForRecoveryWhenTheOutputsDiskFills) {
    {
        Collector collector(options());
        FakeProgram(folderOf(collector)).launch(1, 1001);
        rlimit original{};
        ::getrlimit(RLIMIT_FSIZE, &original);
        const rlimit full{fs::file_size(m_partial) + 100, original.rlim_max};
        const auto handler = std::signal(SIGXFSZ, SIG_IGN);
        ::setrlimit(RLIMIT_FSIZE, &full);
        std::string refusal;
        try {
            collector.finish({});
        } catch (const Error& error) {
            refusal = error.what();
        }
        ::setrlimit(RLIMIT_FSIZE, &original);
        std::signal(SIGXFSZ, handler);
        EXPECT_THAT(refusal, HasSubstr("out.lsc"));
    }
    EXPECT_FALSE(fs::exists(m_output));
    EXPECT_THAT(openTrace(m_partial)->info().losses, testing::SizeIs(1));
    const CollectedCapture capture = recoverCapture(m_partial, m_output);
    EXPECT_EQ(capture.kernels, 1000);
    EXPECT_THAT(openTrace(m_output)->info().losses, testing::IsEmpty());
    EXPECT_THAT(openTrace(m_output)->warnings(), testing::IsEmpty());
}

TEST_F(Collecting, LeavesThePartialFileAsItIsIfItsSpoolCannotBeRead) {
    std::string spool;
    {
        Collector collector(options());
        spool = folderOf(collector);
        // Enough to fill blocks, and too few to bring on a checkpoint.
        FakeProgram(spool).launch(1, 5001);
        collector.poll();
    }
    const std::uint64_t stored = openTrace(m_partial)->launchCount();
    ASSERT_GT(stored, 0);
    // As in the spool of the first release, which kept its state in the capture.
    for (const char* name : {"/checkpoint-1", "/checkpoint-2"}) fs::remove(spool + name);
    EXPECT_THAT([&] { recoverCapture(m_partial, m_partial); },
                ThrowsMessage<Error>(HasSubstr("another release")));
    EXPECT_EQ(openTrace(m_partial)->launchCount(), stored);
}

TEST_F(Collecting, ClearsAKilledRunsSpoolAwayWithItsPartialFile) {
    const std::string first = folderOf(Collector(options()));
    const std::string second = folderOf(Collector(options()));
    EXPECT_TRUE(canRecoverCapture(m_folder / "out.lsc.partial.old"));
    Collector third(options());
    EXPECT_FALSE(fs::exists(first));
    EXPECT_TRUE(fs::exists(second));
    third.finish({});
    EXPECT_TRUE(fs::is_empty(m_spools.path()));
}

TEST_F(Collecting, KeepsTheSpoolOfAnEarlierProgramThatStillRuns) {
    const std::string earlier = folderOf(Collector(options()));
    const FakeProgram program(earlier);
    Collector(options()).finish({});
    EXPECT_TRUE(fs::exists(earlier));
}

TEST_F(Collecting, DoesNotBlameAProgramThatTheRecorderCouldNotFollow) {
    Collector collector(options());
    FakeProgram(folderOf(collector)).store(WarningRecord{"CUDA was not recorded."});
    EXPECT_THAT(collector.finish({}).warnings, testing::ElementsAre("CUDA was not recorded."));
}

TEST_F(Collecting, SaysWhenItGivesUpOnRangesThatAreNeverEnded) {
    constexpr std::uint64_t kRanges = 40'000;
    Collector collector(options());
    {
        FakeProgram program(folderOf(collector));
        for (std::uint64_t depth = 0; depth < kRanges; ++depth)
            program.store(MarkerRecord{.id = depth, .scope = MarkerScope::Nested});
    }
    const CollectedCapture capture = collector.finish({});
    EXPECT_EQ(capture.markers, kRanges);
    EXPECT_THAT(capture.warnings, testing::ElementsAre(HasSubstr("ranges were open at once")));
}

TEST_F(Collecting, StopsGrowingWithStreamsThatShareATrack) {
    Collector collector(options());
    auto program = std::make_unique<FakeProgram>(folderOf(collector));
    std::uint32_t last = 1;
    const auto heapAfterMoreStreams = [&] {
        for (int i = 0; i < 120'000; ++i) {
            ++last;
            program->store(StreamRecord{.id = last, .handle = last});
        }
        while (collector.poll().count() == 0) {
        }
        return test::heapBytes();
    };
    const std::size_t before = heapAfterMoreStreams();
    EXPECT_LT(heapAfterMoreStreams(), before + (2U << 20));
    program->store(CallEntryRecord{1});
    program->store(LaunchRecord{.ticket = 1, .kernel = 1, .stream = last - 5});
    program->store(CallExitRecord{});
    program.reset();
    collector.finish({});
    const auto trace = openTrace(m_output);
    EXPECT_EQ(trace->track(trace->launch(0).stream).name, "Further streams");
}

TEST_F(Collecting, GivesUpWaitingForRecordsThatNeverComeAndCountsEachKernelOnce) {
    constexpr Ticket kLaunches = 530'000;
    Collector collector(options());
    {
        FakeProgram program(folderOf(collector));
        for (Ticket ticket = 1; ticket <= kLaunches; ++ticket) {
            program.beginLaunch(ticket);
            program.store(CallExitRecord{});
        }
        program.finishKernel(1);
        program.finishKernel(kLaunches);
    }
    const CollectedCapture capture = collector.finish({});
    EXPECT_EQ(capture.kernels, kLaunches);
    EXPECT_EQ(capture.untimed, kLaunches - 1);
    EXPECT_THAT(capture.warnings, testing::ElementsAre(HasSubstr("oldest are untimed")));
}

TEST_F(Collecting, AStrangersPartialFileTouchesNothing) {
    const std::string realSpool = folderOf(Collector(options()));
    const fs::path lookalike = m_spools / "lanescope-spool-mine";
    fs::create_directory(lookalike);
    fs::permissions(lookalike, fs::perms::owner_all);
    m_spools.write("lanescope-spool-mine/precious", "text");
    fs::create_directory_symlink(realSpool, m_spools / "lanescope-spool-link");
    const auto countFiles = [&] {
        return std::distance(fs::recursive_directory_iterator(m_spools.path()), {});
    };
    const auto filesBefore = countFiles();

    for (const std::string& target :
         {realSpool, realSpool + "/..", lookalike.string(), m_spools.path().string(),
          (m_spools / "lanescope-spool-link").string()}) {
        const fs::path forged = forgePartial(target);
        EXPECT_FALSE(canRecoverCapture(forged)) << target;
        EXPECT_THROW(recoverCapture(forged, forged), Error) << target;
        EXPECT_EQ(countFiles(), filesBefore) << target;
        fs::remove(forged);
    }
    EXPECT_TRUE(canRecoverCapture(m_partial));
}

TEST_F(Collecting, WritesAReadableCaptureFromASpoolFullOfGarbage) {
    std::uint64_t lost = 0;
    for (unsigned seed = 0; seed < 100; ++seed) {
        SCOPED_TRACE(seed);
        Collector collector(options());
        FakeProgram(folderOf(collector)).launch(1, 20);
        const fs::path file = *fs::directory_iterator(folderOf(collector) + kProcessFolder);
        const UniqueFd descriptor(::open(file.c_str(), O_WRONLY));
        std::mt19937_64 random(seed);
        for (unsigned i = 0; i <= seed % 20; ++i) {
            const std::uint64_t garbage = random() >> (random() % 64);
            const auto offset = static_cast<off_t>(chunkOffset(0) + random() % 4800);
            ASSERT_GT(::pwrite(descriptor.get(), &garbage, 1 + random() % 8, offset), 0);
        }
        collector.poll();
        const CollectedCapture capture = collector.finish({});
        const auto trace = openTrace(m_output);
        EXPECT_EQ(trace->eventCount(), capture.calls + capture.kernels + capture.copies + capture.commands +
                                           capture.markers + capture.pauses);
        lost += capture.lost;
    }
    EXPECT_GT(lost, 100);
}

TEST_F(Collecting, RefusesBadSettingsAndLeavesNothingBehind) {
    CollectorOptions badPattern = options();
    badPattern.dumpPattern = "saxpy(";
    CollectorOptions badSpool = options();
    badSpool.spoolParent = m_spools / "missing";
    EXPECT_THAT([&] { Collector{badPattern}; }, ThrowsMessage<Error>(HasSubstr("--dump")));
    EXPECT_THAT([&] { Collector{badSpool}; }, ThrowsMessage<Error>(HasSubstr("--spool-dir")));
    Collector(options()).abandon();
    EXPECT_TRUE(fs::is_empty(m_folder.path()));
    EXPECT_TRUE(fs::is_empty(m_spools.path()));
}

}  // namespace
}  // namespace lanescope::spool
