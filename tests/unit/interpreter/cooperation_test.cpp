// Compiled kernels whose lanes, waves and work-groups work together, or that go wrong.

#include <gmock/gmock.h>

#include <numeric>

#include "core/base/error.h"
#include "core/interpreter/scheduler.h"
#include "core/interpreter/work_group.h"
#include "tests/unit/interpreter/test_device.h"

namespace lanescope::test {
namespace {

using namespace interpreter;
using testing::ElementsAre;
using testing::HasSubstr;

template <class T>
std::vector<T> counting(std::size_t count, T first = 0) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

class Kernels : public testing::TestWithParam<const char*> {
protected:
    DispatchSettings prepare(std::string_view kernel, std::uint32_t items, std::uint32_t groupSize,
                             const std::vector<Argument>& arguments) {
        return device.prepare(kernel, {items, 1, 1}, {groupSize, 1, 1}, arguments);
    }

    /// On several threads.
    void run(const DispatchSettings& settings) {
        const auto fault = Scheduler(3).run({device.memory(), settings});
        EXPECT_FALSE(fault) << fault->description << " " << fault->instruction;
    }

    Fault faultOf(const DispatchSettings& settings) {
        return runInOrder({device.memory(), settings}).value();
    }

    TestDevice device{std::string("cooperation_") + GetParam()};
};

TEST_P(Kernels, EachWorkItemOfAThreeDimensionalGridRunsOnce) {
    std::vector<unsigned> out(14 * 15 * 6);
    run(device.prepare("positions", {14, 15, 6}, {7, 5, 3}, {out, 14, 15}));
    for (unsigned i = 0; i < out.size(); ++i) ASSERT_EQ(out[i], i % 14 | i / 14 % 15 << 8 | i / 210 << 16);
}

TEST_P(Kernels, ShufflesAndBallots) {
    std::vector<int> in = counting(128, 1000);
    std::vector<long long> out(8 * in.size());
    run(prepare("shuffles", 128, 128, {in, out}));
    for (int item = 0; item < 128; ++item) {
        const int lane = item % 64;
        const int first = in[item - lane];
        unsigned long long thirds = 0;
        for (int other = 0; other < 64; ++other) thirds |= ((first + other) % 3 == 0 ? 1ULL : 0) << other;
        ASSERT_THAT(
            std::span(out).subspan(8 * item, 8),
            ElementsAre(first + 5, in[lane < 3 ? item : item - 3], in[lane % 16 < 14 ? item + 2 : item],
                        in[item ^ 33], thirds, lane, lane % 16 == 0 ? -1 : in[item - 1],
                        lane % 2 != 0 ? 0xAAAA'AAAA'AAAA'AAAA : 0));
    }
}

TEST_P(Kernels, BarriersOrderAReductionInDynamicSharedMemory) {
    std::vector<unsigned> in = counting(3 * 1024, 0U);
    std::vector<unsigned> sums(3);
    DispatchSettings settings = prepare("sum_groups", 3 * 1024, 1024, {in, sums});
    settings.ldsSize += 4096;
    run(settings);
    EXPECT_THAT(sums, ElementsAre(523'776, 1'572'352, 2'620'928));
}

TEST_P(Kernels, ElementsOfEverySizePassThroughSharedMemory) {
    for (const unsigned size : {1, 2, 4, 8, 12, 16}) {
        std::vector<std::uint8_t> data(128 * size);
        for (unsigned i = 0; i < data.size(); ++i) data[i] = i % 251;
        run(prepare("reverse", 128, 128, {data, size}));
        for (unsigned i = 0; i < data.size(); ++i)
            ASSERT_EQ(data[i], ((127 - i / size) * size + i % size) % 251) << size;
    }
}

TEST_P(Kernels, AtomicsLoseNoUpdate) {
    struct Totals {
        unsigned long long wide;
        double real;
        unsigned sum, highest, bits, wrapped, swapped;
        int lowest;
        float single;
    };
    for (const auto& [kernel, items] : {std::pair{"global_atomics", 2250U}, {"shared_atomics", 250U}}) {
        std::vector<Totals> totals(1);
        run(prepare(kernel, items, 250, {totals}));
        const unsigned sum = items * (items - 1) / 2;
        unsigned bits = 0;
        for (unsigned item = 0; item < items; ++item) bits ^= item * item;
        EXPECT_THAT(totals[0], testing::FieldsAre(std::uint64_t{sum} << 30, sum / 2.0, sum, items - 1, bits,
                                                  50, 2 * items, 1 - static_cast<int>(items), items))
            << kernel;
    }
}

TEST_P(Kernels, OneFlatAccessReachesThreeKindsOfMemory) {
    std::vector<int> out(64);
    run(prepare("mixed_spaces", 64, 64, {out}));
    for (int lane = 0; lane < 64; ++lane) ASSERT_EQ(out[lane], 100 * (lane % 3 + 1) + lane);
}

TEST_P(Kernels, WavesThatSpinOnLaterOnesLetThemRun) {
    std::vector<unsigned> expected = counting(24, 0U);
    std::ranges::reverse(expected);
    for (const unsigned threads : {1, 3}) {
        std::vector<unsigned> turn(1);
        std::vector<unsigned> order(24);
        EXPECT_FALSE(
            Scheduler(threads).run({device.memory(), prepare("relay", 24 * 64, 128, {turn, order, 24})}));
        EXPECT_EQ(order, expected);
    }
}

TEST_P(Kernels, ReversingTheOrderExposesARace) {
    std::vector<unsigned> out(1);
    const Dispatch dispatch(device.memory(), prepare("last_writer", 512, 128, {out}));
    EXPECT_FALSE(runInOrder(dispatch, Order::Forward));
    EXPECT_EQ(out[0], 7);
    EXPECT_FALSE(runInOrder(dispatch, Order::Reversed));
    EXPECT_EQ(out[0], 0);
}

TEST_P(Kernels, AGridBarrierHoldsEveryGroupAndADeadlockIsNamed) {
    std::vector<unsigned> before(5);
    std::vector<unsigned> after(5);
    run(prepare("grid_rotate", 5, 1, {before, after, 5}));
    EXPECT_THAT(after, ElementsAre(11, 12, 13, 14, 10));
    EXPECT_EQ(faultOf(prepare("grid_rotate", 5, 1, {before, after, 6})).kind, FaultKind::Deadlock);
}

TEST_P(Kernels, AnEndlessKernelCanBeCancelled) {
    std::vector<unsigned> turn{99};
    std::vector<unsigned> order(2);
    std::stop_source stop;
    struct Canceller : Observer {
        void beforeInstruction(const WorkGroup& /*group*/, const Wave& wave, const Op& /*op*/) override {
            if (wave.executed == 10'000) source->request_stop();
        }
        std::stop_source* source = nullptr;
    } canceller;
    canceller.source = &stop;
    const Dispatch dispatch(device.memory(), prepare("relay", 128, 64, {turn, order, 2}),
                            {.observer = &canceller});
    EXPECT_THROW(Scheduler(2).run(dispatch, stop.get_token()), Cancelled);
}

TEST_P(Kernels, ACopyOfAWorkGroupIsACheckpoint) {
    std::vector<unsigned> out(1);
    const Dispatch dispatch(device.memory(), prepare("recurse", 1, 1, {out, 10}));
    WorkGroup group(dispatch, {0, 0, 0});
    while (group.waves()[0].callStack.size() < 5) ASSERT_EQ(group.step(0), StopReason::Limit);
    WorkGroup checkpoint = group;
    const std::uint64_t returnAddress = group.waves()[0].callStack.front();
    for (WorkGroup* each : {&group, &checkpoint}) {
        out[0] = 0;
        ASSERT_EQ(each->run(0, ~0ULL, {&returnAddress, 1}), StopReason::Breakpoint);
        EXPECT_THAT(each->waves()[0].callStack, testing::IsEmpty());
        while (!each->ended()) each->run(0, ~0ULL);
        EXPECT_EQ(out[0], 55);
    }
    EXPECT_EQ(group.waves()[0].executed, checkpoint.waves()[0].executed);
}

TEST_P(Kernels, AnObserverSeesEachLanesStore) {
    struct Stores : Observer {
        void beforeAccess(const MemoryAccess& access) override {
            if (access.space != MemoryAccess::Space::Global || access.kind != MemoryAccess::Kind::Store)
                return;
            for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
                if ((access.lanes >> lane & 1) != 0) seen.emplace_back(lane, access.addressOf(lane));
            }
        }
        std::vector<std::pair<unsigned, std::uint64_t>> seen;
    } stores;
    std::vector<int> out(4);
    EXPECT_FALSE(
        runInOrder({device.memory(), prepare("store_one", 2, 2, {out, 1, 3}), {.observer = &stores}}));
    const std::uint64_t base = Argument(out).bits;
    EXPECT_THAT(stores.seen, ElementsAre(testing::Pair(0, base), testing::Pair(1, base + 12)));
    EXPECT_THAT(out, ElementsAre(1, 0, 0, 1));
}

TEST_P(Kernels, AnOverrunNamesItsLaneAndCallerAndTouchesNothing) {
    std::vector<int> out(401, 7);
    out.pop_back();
    const int* beyond = out.data() + out.size();
    const Fault fault = faultOf(prepare("store_one", 400, 200, {out, 270, 400}));
    EXPECT_EQ(fault.kind, FaultKind::WildAddress);
    EXPECT_EQ(fault.group, (Dim3{1, 0, 0}));
    EXPECT_EQ(fault.wave, 1);
    EXPECT_EQ(fault.lane, 6);
    EXPECT_EQ(fault.workItem, (Dim3{70, 0, 0}));
    EXPECT_EQ(fault.address, Argument(out).bits + 1600);
    EXPECT_THAT(fault.description, HasSubstr("just past the end of an array (1,600 bytes"));
    EXPECT_THAT(fault.instruction, HasSubstr("_load_dword"));
    EXPECT_EQ(device.functionAt(fault.pc), "add_to");
    ASSERT_EQ(fault.callStack.size(), 1);
    EXPECT_EQ(device.functionAt(fault.callStack[0]), "store_one");
    EXPECT_EQ(*beyond, 7);
}

TEST_P(Kernels, HostMemoryThatIsNotMappedIsOutOfReach) {
    int secret = 7;
    const auto address = reinterpret_cast<std::uintptr_t>(&secret);
    EXPECT_EQ(faultOf(prepare("last_writer", 1, 1, {address})).address, address);
    EXPECT_EQ(secret, 7);
    EXPECT_THAT(faultOf(prepare("last_writer", 1, 1, {0})).description, HasSubstr("null pointer"));
}

TEST_P(Kernels, OtherFaultsAreToldApart) {
    const Fault trap = faultOf(prepare("trap_one", 128, 128, {100}));
    EXPECT_EQ(trap.kind, FaultKind::Trap);
    EXPECT_EQ(trap.workItem, (Dim3{100, 0, 0}));
    EXPECT_EQ(faultOf(prepare("write_constant", 1, 1, {2})).kind, FaultKind::ReadOnlyAddress);
    EXPECT_EQ(faultOf(prepare("call_address", 1, 1, {0x1234'5678})).kind, FaultKind::BadJump);

    std::vector<unsigned> out(32);
    const Fault overflow = faultOf(prepare("recurse", 1, 1, {out, 100'000}));
    EXPECT_EQ(overflow.kind, FaultKind::PrivateOverflow);
    EXPECT_GT(overflow.callStack.size(), 100);
    Argument misaligned(out);
    ++misaligned.bits;
    --misaligned.size;
    EXPECT_EQ(faultOf(prepare("global_atomics", 1, 1, {misaligned})).kind, FaultKind::MisalignedAtomic);
}

TEST_P(Kernels, LaunchesThatHardwareWouldRefuseAreRefused) {
    const auto refusal = [&](void (*spoil)(DispatchSettings&)) -> std::string {
        DispatchSettings settings = prepare("trap_one", 1, 1, {1});
        spoil(settings);
        try {
            const Dispatch dispatch(device.memory(), settings);
        } catch (const Error& error) {
            return error.what();
        }
        return "accepted";
    };
    EXPECT_THAT(refusal([](auto& launch) { launch.groupSize.y = 1025; }), HasSubstr("1 to 1,024 work-items"));
    EXPECT_THAT(refusal([](auto& launch) { launch.ldsSize = 65'537; }), HasSubstr("shared memory"));
    EXPECT_THAT(refusal([](auto& launch) { launch.privateSize = 1 << 20; }), HasSubstr("private memory"));
    EXPECT_THAT(refusal([](auto& launch) { launch.architecture = "gfx1201"; }), HasSubstr("gfx1201"));
    EXPECT_THAT(refusal([](auto& launch) { launch.descriptorAddress = 8; }), HasSubstr("not in loaded code"));
}

INSTANTIATE_TEST_SUITE_P(Levels, Kernels, testing::Values("O0", "O1", "O2", "O3"),
                         [](const auto& level) { return level.param; });

TEST(AddressMap, RefusesOverlapsAndCopiesAcrossNeighbours) {
    Bytes host(16);
    AddressMap map;
    map.map({.address = 100, .size = 8, .host = host.data() + 8});
    map.map({.address = 108, .size = 8, .host = host.data()});
    EXPECT_THROW(map.map({.address = 96, .size = 5}), Error);
    EXPECT_THROW(map.map({.address = kSharedAperture - 1, .size = 2}), Error);
    EXPECT_THROW(map.map({.address = ~0ULL, .size = 2}), Error);

    const Bytes two{std::byte{1}, std::byte{2}};
    EXPECT_TRUE(map.write(107, two));
    EXPECT_EQ(host[15], two[0]);
    EXPECT_EQ(host[0], two[1]);
    EXPECT_FALSE(map.write(115, two));
    EXPECT_TRUE(map.unmap(108));
    EXPECT_EQ(map.find(108), nullptr);
    EXPECT_EQ(map.nearest(108)->address, 100);
}

}  // namespace
}  // namespace lanescope::test
