// Linked in here, they take the place of the C library's own.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <semaphore.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace lanescope {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kWait{20};

TEST(OldLibc, WaitsLastUntilADeadlineOnTheSteadyClock) {
    const auto expectToWait = [](auto timesOut) {
        const Clock::time_point start = Clock::now();
        EXPECT_TRUE(timesOut(start + kWait));
        // The two clocks are not read at one instant.
        EXPECT_GE(Clock::now() - start, kWait / 2);
    };
    expectToWait([](Clock::time_point deadline) {
        sem_t semaphore;
        ::sem_init(&semaphore, 0, 0);
        const auto nanoseconds = deadline.time_since_epoch().count();
        const timespec until{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
        return ::sem_clockwait(&semaphore, CLOCK_MONOTONIC, &until) != 0 && errno == ETIMEDOUT;
    });
    expectToWait([](Clock::time_point deadline) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable never;
        return never.wait_until(lock, deadline) == std::cv_status::timeout;
    });
    expectToWait([](Clock::time_point deadline) {
        std::timed_mutex mutex;
        const std::scoped_lock held(mutex);
        bool gotIt = true;
        std::thread([&] { gotIt = mutex.try_lock_until(deadline); }).join();
        return !gotIt;
    });
}

TEST(OldLibc, TellsThreadsApart) {
    EXPECT_EQ(::gettid(), ::getpid());
    std::thread([] { EXPECT_NE(::gettid(), ::getpid()); }).join();
}

TEST(OldLibc, ClosesFilesFromOneOn) {
    const int kept = ::fcntl(STDERR_FILENO, F_DUPFD, 200);
    const int closed = ::fcntl(STDERR_FILENO, F_DUPFD, kept + 1);
    ::closefrom(closed);
    EXPECT_NE(::close(closed), 0);
    EXPECT_EQ(::close(kept), 0);
}

}  // namespace
}  // namespace lanescope
