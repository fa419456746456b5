// Each test runs a toy API in a child, kills that, and reads what is in the spool.

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <fstream>
#include <latch>
#include <thread>

#include "capture/guest/dump_gate.h"
#include "capture/guest/forward.h"
#include "capture/guest/lookup.h"
#include "capture/guest/process.h"
#include "capture/guest/switch.h"
#include "capture/spool/blob_file.h"
#include "capture/spool/guest.h"
#include "capture/spool/reader.h"
#include "tests/support/heap.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::toy {

using guest::Call;
using guest::Handle;

namespace real {
namespace {

std::int32_t set(std::uint64_t size, Handle) {
    return size <= 8 ? 0 : 1;
}

std::int32_t query() {
    return 0;
}

Handle create(std::int32_t* error) {
    *error = 1;
    return nullptr;
}

}  // namespace
}  // namespace real

#include "toy_functions.inc"

namespace {

using spool::RecordType;

void setTo(std::uint32_t value) {
    set(sizeof value, &value);
}

std::size_t residentBytes() {
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<std::size_t>(::getpagesize());
}

std::optional<void*> answerLookup(void*, const char* name) {
    if (std::string_view(name) != "toyQuery") return std::nullopt;
    return reinterpret_cast<void*>(&query);
}

LANESCOPE_ANSWERS_LOOKUPS(answerLookup);

TEST(Lookup, AsksEachApiAndThenTheCLibrary) {
    EXPECT_EQ(::dlsym(RTLD_DEFAULT, "toyQuery"), reinterpret_cast<void*>(&query));
    EXPECT_EQ(::dlsym(RTLD_DEFAULT, "getpid"), reinterpret_cast<void*>(&::getpid));
    EXPECT_EQ(::dlsym(RTLD_DEFAULT, "toyNothing"), nullptr);
}

void (*inEarlyForkHandlers)() = nullptr;

/// As a library would whose constructor runs before the recorder's.
[[gnu::constructor(101)]] void setEarlyForkHandlers() {
    const auto handler = [] {
        if (inEarlyForkHandlers) inEarlyForkHandlers();
    };
    ::pthread_atfork(handler, handler, handler);
}

class Calls : public testing::Test {
protected:
    /// `program` returns whether all went well for it.
    void run(const spool::Settings& settings, const std::function<bool()>& program) {
        const std::string folder = m_folder.path();
        std::filesystem::create_directory(folder + spool::kProcessFolder);
        std::filesystem::create_directory(folder + spool::kBlobFolder);
        std::ofstream(folder + spool::kSettingsFile) << asText(spool::encode(settings));
        std::ofstream(folder + spool::kControlFile) << asText(spool::encode(spool::ControlPage{}));
        std::ofstream(folder + spool::kTroubleFile) << asText(spool::encode(m_dropped));
        const pid_t child = ::fork();
        if (child == 0) {
            ::setenv(spool::kFolderVariable, folder.c_str(), 1);
            if (program()) std::raise(SIGKILL);
            ::_exit(1);
        }
        int status = 0;
        ::waitpid(child, &status, 0);
        ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << status;
        spool::ProcessReader reader(*std::filesystem::directory_iterator(folder + spool::kProcessFolder));
        reader.read(kMaxTime, SIZE_MAX, [&](const spool::Record& record) { note(record); });
        EXPECT_EQ(reader.damagedChunks(), 0);
        std::ifstream(folder + spool::kTroubleFile)
            .read(reinterpret_cast<char*>(&m_dropped), sizeof m_dropped);
        m_dropped += reader.dropped();
    }

    std::size_t count(char letter) const { return std::ranges::count(m_story, letter); }

    /// A call is the last digit of its value, or c; then ! if it failed. An excluded one is x, a pause is
    /// [ and ], and the end of a marker is n.
    std::string m_story;
    std::uint64_t m_dropped = 0;

private:
    void note(const spool::Record& record) {
        constexpr std::size_t kValueOffset = 32;
        const std::byte* body = record.body.data();
        if (record.type == RecordType::CallEntry) {
            const bool hasValue = record.body.size() > kValueOffset;
            m_story += hasValue
                           ? static_cast<char>('0' + guest::valueAt<std::uint32_t>(body + kValueOffset) % 10)
                           : 'c';
        } else if (record.type == RecordType::CallExit) {
            if (guest::valueAt<spool::CallExitRecord>(body).flags != 0) m_story += '!';
        } else if (record.type == RecordType::ExcludedCalls) {
            m_story.append(guest::valueAt<spool::ExcludedCallsRecord>(body).count, 'x');
        } else if (record.type == RecordType::Pause) {
            m_story += guest::valueAt<spool::PauseRecord>(body).paused != 0 ? '[' : ']';
        } else if (record.type == RecordType::MarkerEnd) {
            m_story += 'n';
        }
    }

    test::ScratchFolder m_folder;
};

TEST_F(Calls, KeepEachValueAndCountWhatIsLeftOut) {
    constexpr int kRounds = 5000;
    run({}, [] {
        for (std::uint32_t i = 0; i < 10 * kRounds; ++i) {
            setTo(i);
            if (i % 10 == 9) query();
        }
        return true;
    });
    std::string expected;
    for (int i = 0; i < kRounds; ++i) expected += "0123456789x";
    EXPECT_TRUE(m_story == expected);
}

TEST_F(Calls, SeeACodeThatTheProgramDidNotAskFor) {
    run({.allCalls = true}, [] { return !create(nullptr) && query() == 0; });
    EXPECT_EQ(m_story, "c!c");
}

TEST_F(Calls, DoNotFaultOnASizeThatTheRuntimeRefuses) {
    run({}, [] {
        const auto page = static_cast<std::size_t>(::getpagesize());
        auto* memory =
            static_cast<char*>(::mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        ::mprotect(memory, page, PROT_READ);
        errno = EDOM;
        return set(100, memory + page - 4) == 1 && errno == EDOM;
    });
    EXPECT_EQ(m_story, "0!");
}

TEST_F(Calls, ObeyWhicheverOfUserAndProgramSpokeLast) {
    run({}, [] {
        spool::Control& user = *spool::recording()->control;
        user.set(false);
        setTo(0);
        guest::startByProgram();
        setTo(1);
        guest::stopByProgram();
        setTo(2);
        query();
        user.set(true);
        setTo(3);
        user.set(false);
        user.set(true);
        setTo(4);
        return true;
    });
    EXPECT_EQ(m_story, "[]1[]3[]4");
}

TEST_F(Calls, AreRecordedWhileAnyChosenRangeIsOpen) {
    run({.range = "step"}, [] {
        setTo(0);
        guest::enterChosenRange();
        guest::enterChosenRange();
        guest::leaveChosenRange();
        setTo(1);
        guest::leaveChosenRange();
        setTo(2);
        return guest::isChosenRange("step") && !guest::isChosenRange("steps");
    });
    EXPECT_EQ(m_story, "[]1[");
}

TEST_F(Calls, TellOfAPauseOnceTheSpoolHasRoomAgain) {
    run({}, [] {
        setTo(1);
        // Without descriptors, another thread gets no chunk.
        const rlimit none{};
        ::setrlimit(RLIMIT_NOFILE, &none);
        std::thread(guest::stopByProgram).join();
        setTo(2);
        guest::startByProgram();
        setTo(3);
        return true;
    });
    EXPECT_EQ(m_story, "1[]3");
}

TEST_F(Calls, InForkHandlersThatAreOlderThanOursAreCountedAsDropped) {
    run({}, [] {
        setTo(1);
        inEarlyForkHandlers = [] {
            setTo(2);
            const std::lock_guard lock(guest::registryMutex());
        };
        ::alarm(60);
        const pid_t child = ::fork();
        if (child == 0) ::_exit(0);
        int status = -1;
        ::waitpid(child, &status, 0);
        setTo(3);
        return status == 0;
    });
    EXPECT_EQ(m_story, "13");
    EXPECT_EQ(m_dropped, 3);
}

TEST_F(Calls, LeaveAThreadsCancellationForTheProgramsOwnCode) {
    run({.dump = true}, [] {
        bool cameThrough = false;
        bool wasIgnored = false;
        std::thread([&] {
            ::pthread_cancel(::pthread_self());
            setTo(1);
            if (spool::storeBlob(spool::recording()->folder, Bytes(8)) == spool::BlobId::None) return;
            if (!guest::enterGate(guest::Gate::Launches)) return;
            ::usleep(1);
            guest::leaveGate(guest::Gate::Launches, 1);
            cameThrough = true;
            ::pthread_testcancel();
            wasIgnored = true;
        }).join();
        return cameThrough && !wasIgnored;
    });
    EXPECT_EQ(m_story, "1");
}

TEST_F(Calls, AreAllKeptWhileASignalHandlerStoresRecords) {
    constexpr int kSignals = 300;
    constexpr int kCalls = 200'000;
    static std::atomic<int> handled = 0;
    run({}, [] {
        setTo(2);
        std::signal(SIGALRM, [](int) {
            if (handled == kSignals) return;
            spool::store(spool::MarkerEndRecord{}, spool::now());
            ++handled;
        });
        const itimerval often{{0, 100}, {0, 100}};
        ::setitimer(ITIMER_REAL, &often, nullptr);
        for (int i = 0; i < kCalls; ++i) setTo(1);
        while (handled < kSignals) ::pause();
        return true;
    });
    EXPECT_EQ(count('1'), kCalls);
    EXPECT_EQ(count('n') + m_dropped, kSignals);
}

TEST_F(Calls, OfHundredsOfBusyThreadsTakeLittleMemory) {
    constexpr int kThreads = 300;
    constexpr int kCalls = 900;
    run({}, [] {
        const std::size_t before = residentBytes();
        auto* done = new std::latch(kThreads);
        for (int i = 0; i < kThreads; ++i) {
            std::thread([done] {
                // These are too long to be shortened, so they fill a chunk.
                const std::array<std::uint32_t, 56> value{1};
                for (int call = 0; call < kCalls; ++call) set(sizeof value, value.data());
                done->count_down();
                ::pause();
            }).detach();
        }
        done->wait();
        // A sanitiser takes much more for each thread.
        return test::heapBytes() == 0 || residentBytes() - before < std::size_t{48} << 20;
    });
    EXPECT_EQ(count('1'), kThreads * kCalls);
}

}  // namespace
}  // namespace lanescope::toy
