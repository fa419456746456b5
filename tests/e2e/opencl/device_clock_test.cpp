#include "capture/opencl/device_clock.h"

#include <gtest/gtest.h>

namespace lanescope::opencl {
namespace {

constexpr Time kMicrosecond = 1000;
constexpr Time kSecond = 1'000'000'000;
constexpr HostClockOffsets kOffsets{7 * kSecond, 8 * kSecond, -1000 * kSecond};

/// A device whose true times are known. Its driver stamps a command 1 µs into a call of 3 µs.
struct SimulatedDevice {
    std::uint64_t epoch = 1ULL << 63;
    double drift = 0;
    DeviceClock clock = {};

    std::uint64_t read(Time host) const { return epoch + host + static_cast<Time>(host * drift); }

    std::optional<HostTimes> run(Time call, Time start, Time end, Time seenAfter = 50'000 * kMicrosecond) {
        const DeviceTimes raw{read(call + kMicrosecond), read(call + 2 * kMicrosecond), read(start),
                              read(end)};
        return clock.convert(raw, {call, call + 3 * kMicrosecond, end + seenAfter}, kOffsets);
    }
};

TEST(DeviceClock, IsExactForAClockOfTheHost) {
    for (const Time offset : kOffsets) {
        SimulatedDevice device{.epoch = static_cast<std::uint64_t>(-offset)};
        const HostTimes times = device.run(100 * kSecond, 101 * kSecond, 103 * kSecond).value();
        EXPECT_EQ(times.queued, 100 * kSecond + kMicrosecond);
        EXPECT_EQ(times.submitted, 100 * kSecond + 2 * kMicrosecond);
        EXPECT_EQ(times.started, 101 * kSecond);
        EXPECT_EQ(times.ended, 103 * kSecond);
    }
}

TEST(DeviceClock, FollowsDriftIntoWorkThatWaitsLong) {
    for (const double drift : {-2e-4, 0.0, 2e-4}) {
        SimulatedDevice device{.drift = drift};
        Time call = kSecond;
        for (; call < 4 * kSecond; call += kSecond / 100) {
            const Time start = call + 10 * kMicrosecond;
            EXPECT_NEAR(device.run(call, start, start + kMicrosecond).value().started, start,
                        3 * kMicrosecond);
        }
        // Without the rate, it would be 2 ms out.
        const Time start = call + 10 * kSecond;
        EXPECT_NEAR(device.run(call, start, start + kSecond).value().started, start, 100 * kMicrosecond)
            << drift;
    }
}

TEST(DeviceClock, EndsWorkBeforeItWasSeenToEnd) {
    SimulatedDevice device{.drift = 5e-4};
    EXPECT_EQ(device.run(kSecond, 2 * kSecond, 9 * kSecond, 0).value().ended, 9 * kSecond);
}

TEST(DeviceClock, SurvivesAQueuedTimeThatIsWrong) {
    SimulatedDevice device;
    ASSERT_TRUE(device.run(kSecond, kSecond + 5 * kMicrosecond, kSecond + 6 * kMicrosecond));
    const Time call = kSecond + 100 * kMicrosecond;
    const Time start = call + 50 * kMicrosecond;
    const DeviceTimes raw{device.read(0), 0, device.read(start), device.read(start + 9)};
    const HostTimes times =
        device.clock.convert(raw, {call, call + 9, start + kMicrosecond}, kOffsets).value();
    EXPECT_NEAR(times.started, start, 2 * kMicrosecond);
    EXPECT_EQ(times.queued, call);
}

}  // namespace
}  // namespace lanescope::opencl
