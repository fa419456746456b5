#include <fmt/format.h>

#include "core/analysis/relations.h"
#include "tests/e2e/formats/formats_test.h"
#include "tests/support/paths.h"

namespace lanescope::test {
namespace {

using enum EventKind;

class Chrome : public FormatsTest {
protected:
    static Opened pytorch() { return open({sourcePath("tests/fixtures/traces/pytorch.json")}); }

    static std::string kernel(int number) {
        return fmt::format(R"({{"ph":"X","cat":"kernel","name":"k{}","pid":0,"tid":7,"ts":{},"dur":2}})",
                           number % 3, 10 * number + 1);
    }
};

TEST_F(Chrome, PyTorchKeepsExactTimesLinksAndFields) {
    const Opened opened = pytorch();
    EXPECT_THAT(opened.list(Kernel),
                ElementsAre("gemm 1700000000000100123+100001", "relu 1700000000000150000+100000"));
    EXPECT_EQ(opened.placeOf("gemm"), "train (process 41)/Device 0: Test GPU/Stream 7");
    EXPECT_EQ(opened.callOf("gemm"), "cudaLaunchKernel");
    EXPECT_EQ(opened.callOf("relu"), "");
    EXPECT_EQ(opened.trace->launch(0).grid, (Dim3{8, 4, 1}));
    EXPECT_THAT(opened.fieldsOf("gemm"), Contains("occupancy=0.25"));
    EXPECT_THAT(opened.fieldsOf("aten::mm"), Contains("Input Dims=[[2, 3], [3, 4]]"));
    EXPECT_THAT(opened.samples("GPU 0 memory allocated"),
                ElementsAre("1700000000000012000=512", "1700000000000700000=0"));
    EXPECT_EQ(opened.trace->allocation(0).value().freed, 1700000000000700000);
    EXPECT_EQ(opened.events(Copy).at(0).direction, CopyDirection::DeviceToHost);
    const Summary summary = opened.summary();
    EXPECT_EQ(summary.copiedBytes, 4096);
    EXPECT_EQ(summary.fills, 1);
    EXPECT_EQ(summary.operators, 2);
    EXPECT_THAT(summary.warnings, IsEmpty());
}

TEST_F(Chrome, KernelsThatOverlapOnOneStreamAreBothDrawnAndCountOnceAsBusy) {
    const Opened opened = pytorch();
    const PlacedEvent second = opened.event("relu");
    EXPECT_EQ(second.row, 1);
    EXPECT_EQ(opened.trace->hitTest(second.id.track, 1, second.start + 5, 0).value().id, second.id);
    EXPECT_EQ(opened.summary().kernelNs, 200'001);
    // The union of the two and the copy. The annotation on the stream is no work.
    EXPECT_EQ(opened.summary().busyNs, 149'877 + 10'000);
}

TEST_F(Chrome, AKernelLeadsToItsOperatorAndThatToItsGradient) {
    const Opened opened = pytorch();
    Strings outer;
    for (const PlacedEvent& event : enclosingEvents(*opened.trace, opened.event("cudaLaunchKernel")))
        outer.push_back(opened.name(event));
    EXPECT_THAT(outer, ElementsAre("aten::mm", "step"));
    EXPECT_THAT(workWithin(*opened.trace, opened.event("aten::mm")), ElementsAre(opened.event("gemm")));
    const std::vector<FlowLink> forward = flowsOf(*opened.trace, opened.event("aten::mm"));
    ASSERT_EQ(forward.size(), 1);
    EXPECT_EQ(opened.name(forward[0].other), "MmBackward0");
    EXPECT_TRUE(forward[0].isOutgoing);
    EXPECT_FALSE(flowsOf(*opened.trace, forward[0].other).at(0).isOutgoing);
    EXPECT_THAT(flowsOf(*opened.trace, opened.event("cudaLaunchKernel")), IsEmpty());
}

TEST_F(Chrome, TheKernelsOfAGraphAllLinkToItsLaunch) {
    std::string text =
        R"([{"ph":"X","cat":"cuda_runtime","name":"hipGraphLaunch","pid":5,"tid":5,"ts":0,"dur":1,"args":{"correlation":9}})";
    for (int i = 0; i < 100; ++i) text += ',' + replaced(kernel(i), "}", R"(,"args":{"correlation":9}})");
    const Opened opened = openText(text + ']');
    EXPECT_EQ(opened.trace->workOf(opened.event("hipGraphLaunch")).size(), 100);
    EXPECT_EQ(opened.trace->launchCount(), 100);
    EXPECT_EQ(opened.trace->kernelEventOf(opened.trace->launch(99)).value().start, 991'000);
    Strings totals;
    for (const auto& [name, count, time] : opened.summary().byKernel)
        totals.push_back(fmt::format("{} {} {}", name, count, time));
    EXPECT_THAT(totals, ElementsAre("k0 34 68000", "k1 33 66000", "k2 33 66000"));
}

TEST_F(Chrome, AGenericTraceHasSlicesCountersAndAsyncRanges) {
    const Opened opened = openText(R"([{},
        {"ph":"E","pid":"2","tid":"1","ts":"9.0004","args":{"late":true}},
        {"ph":"B","name":"outer","pid":2,"tid":1,"ts":1},
        {"ph":"X","name":"inner","cat":"io","pid":2,"tid":1,"ts":2,"dur":192.54399999999e-2},
        {"ph":"B","name":"open","pid":2,"tid":"worker","ts":5},
        {"ph":"C","name":"queue","pid":2,"ts":3,"args":{"in":1.5,"out":-2}},
        {"ph":"b","name":"load","cat":"net","id":"0x1","pid":2,"tid":1,"ts":3},
        {"ph":"e","name":"load","cat":"net","id":"0x1","pid":2,"tid":3,"ts":12},
        {"ph":"M","name":"thread_name","pid":2,"tid":1,"args":{"name":"m\u00e4in"}},)");
    EXPECT_THAT(opened.list(Other), ElementsAre("outer 1000+8000", "inner 2000+1925", "open 5000+7000"));
    EXPECT_TRUE(opened.event("open").has(EventFlags::NeverReturned));
    EXPECT_EQ(opened.placeOf("outer"), "Process 2/mäin (thread 1)");
    EXPECT_THAT(opened.fieldsOf("outer"), ElementsAre("late=true"));
    EXPECT_THAT(opened.list(Marker), ElementsAre("load 3000+9000"));
    EXPECT_THAT(opened.samples("queue: out"), ElementsAre("3000=-2"));
    EXPECT_THAT(opened.summary().warnings, IsEmpty());
}

TEST_F(Chrome, ACutAtAnyByteKeepsEveryWholeEventWithAtMostOneWarning) {
    const std::string head = R"({"traceEvents":[)";
    const std::string text = head + kernel(1) + ",\n" + kernel(2) + ",\n" + kernel(3) + "]}";
    for (std::size_t size = head.size(); size < text.size(); ++size) {
        const std::string cut = text.substr(0, size);
        const Summary summary = openText(cut).summary();
        const auto whole = std::ranges::count(cut, '}');
        EXPECT_EQ(summary.kernels, whole) << cut;
        EXPECT_EQ(summary.lost, std::ranges::count(cut, '{') - 1 - whole) << cut;
        EXPECT_EQ(summary.warnings.size(), 1) << cut;
    }
}

TEST_F(Chrome, ABadRecordCostsOnlyItselfWhereverTheWindowsFall) {
    const std::array<std::string_view, 4> bad{R"({"ph":"X","name":"say "hi"","ts":1,"dur":1})",
                                              R"({"ph":"X","name":"open,"ts":1})",
                                              R"({"ph":"X","name":"short","args":{"a":[1,)", R"({"ph" "X"})"};
    // Text that looks like an event must not be taken for one, where a window starts within it.
    const std::string decoy = fmt::format(
        R"({{"ph":"i","name":"decoy","ts":1,"pid":1,"tid":1,"args":{{"list":[{0},{0},{0}]}}}})", kernel(0));
    std::string text = R"({"traceEvents":[)";
    constexpr int kCount = 12'000;
    for (int i = 0; i < kCount; ++i) {
        text += kernel(i) + ",\n" + decoy + ",\n";
        if (i % 100 == 0) text += std::string(bad[i / 100 % bad.size()]) + ",\n" + decoy + ",\n";
    }
    const Summary summary = openText(text + "{}]}").summary();
    EXPECT_EQ(summary.kernels, kCount);
    EXPECT_EQ(summary.lost, kCount / 100);
    EXPECT_THAT(summary.warnings,
                ElementsAre(HasSubstr("120 records of JSON that could not be read (the first at byte ")));
}

TEST_F(Chrome, VeryManyNamesAndAsyncIdsLoseNoEvent) {
    constexpr int kCount = 200'010;
    std::string text = "[";
    for (int i = 1; i <= kCount; ++i)
        text += fmt::format(
            R"({{"ph":"b","id":{0},"name":"range {0}","ts":{0}}},{{"ph":"e","id":{0},"ts":{1}}},)", i,
            i + i % 2);
    // A crash can leave zeros in place of the rest.
    const Opened opened = openText(text + std::string(4 << 20, '\0'));
    const Summary summary = opened.summary();
    EXPECT_EQ(summary.markers, kCount);
    EXPECT_THAT(summary.warnings, ElementsAre(HasSubstr("very many different names")));
    EXPECT_EQ(std::ranges::find(summary.byMarker, "range #", &Summary::NamedTotal::name)->count, 10);
    EXPECT_THAT(opened.fieldsOf("range #"), ElementsAre(testing::MatchesRegex("message=range [0-9]+")));
}

TEST_F(Chrome, ImpossibleTimesMakeWorkUntimed) {
    const Opened opened = openText('[' + kernel(1) + ',' + replaced(kernel(2), R"("dur":2)", R"("dur":-4)") +
                                   ',' + replaced(kernel(3), "31", "1e300") + ']');
    EXPECT_EQ(opened.summary().kernels, 3);
    EXPECT_EQ(opened.summary().untimed, 2);
    EXPECT_EQ(opened.summary().kernelNs, 2000);
}

TEST_F(Chrome, RefusesWhatPassesItsLimits) {
    EXPECT_THAT(refusalOfText(std::string(100'000, '[')), HasSubstr("512"));
    EXPECT_THAT(refusalOfText(R"([{"ph":"X","args":{"a":)" + std::string(100'000, '[')), HasSubstr("512"));
    EXPECT_THAT(refusalOfText(R"([{"ph":"X","name":")" + std::string((64 << 20) + 1, 'a') + "\"}]"),
                HasSubstr("64"));
    EXPECT_THAT(refusalOf(gzip("bomb.json.gz", '[' + std::string(1 << 20, ' '), 300)),
                HasSubstr("more than 250 times its size"));
    EXPECT_THAT(refusalOfText(R"({"name": "a package"})"), HasSubstr("no \"traceEvents\""));
}

TEST_F(Chrome, RocprofUsesItsNanosecondsAndLinksByFlows) {
    const Opened opened = openText(R"json({"traceEvents":[{}
        ,{"args":{"name":"CPU HIP API"},"ph":"M","pid":2,"name":"process_name"}
        ,{"args":{"name":"GPU2"},"ph":"M","pid":8,"name":"process_name"}
        ,{"ph":"X","name":"hipLaunchKernel","pid":"2","tid":"5","ts":"1","dur":"2","args":{"BeginNs":"1100","EndNs":"3200","pid":"5","tid":"5"}}
        ,{"ph":"X","name":"add(int*)","pid":"8","tid":"1","ts":"4","dur":"1","args":{"BeginNs":"4100","EndNs":"4350","dev-id":"2","queue-id":"0","pid":"5","tid":"5"}}
        ,{"ts":2,"ph":"s","cat":"DataFlow","id":0,"pid":2,"tid":5,"name":"dep"}
        ,{"ts":4,"ph":"t","cat":"DataFlow","id":0,"pid":8,"tid":1,"name":"dep"}]})json");
    EXPECT_THAT(opened.list(Kernel), ElementsAre("add(int*) 4100+250"));
    EXPECT_EQ(opened.callOf("add(int*)"), "hipLaunchKernel");
    EXPECT_EQ(opened.summary().processes, 1);
}

TEST_F(Chrome, TensorFlowsRepeatedRowsCountOnce) {
    const auto process = [](int pid, std::string_view name) {
        return fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"{}"}}}},)", pid,
                           name);
    };
    const auto slice = [](int pid, int tid, int start, std::string_view name,
                          std::string_view more = R"("cat":"Op")") {
        return fmt::format(R"({{"ph":"X","name":"{}","pid":{},"tid":{},"ts":{},"dur":1,{}}},)", name, pid,
                           tid, start, more);
    };
    const Opened first = openText(
        '[' + process(1, "/device:GPU:0/stream:14 Compute") + process(2, "/device:GPU:0/stream:all Compute") +
        process(3, "/device:GPU:0/memcpy Compute") + slice(1, 0, 1, "Conv2D") + slice(2, 0, 1, "Conv2D") +
        slice(1, 0, 5, "ConcatV2") + slice(3, 0, 5, "ConcatV2"));
    EXPECT_THAT(first.list(Kernel), ElementsAre("Conv2D 1000+1000"));
    EXPECT_THAT(first.list(Copy), ElementsAre("ConcatV2 5000+1000"));

    const std::string linked = R"("args":{"correlation_id":"4"})";
    const Opened second =
        openText(R"({"metadata":{"highres-ticks":true},"traceEvents":[)" + process(1, "/device:GPU:0") +
                 process(9, "/host:CPU") +
                 R"json({"ph":"M","name":"thread_name","pid":1,"tid":3,"args":{"name":"Stream #3(Compute)"}},
                                      {"ph":"M","name":"thread_name","pid":1,"tid":4,"args":{"name":"TensorFlow Ops"}},)json" +
                 slice(1, 3, 2, "fusion", linked) + slice(1, 4, 2, "MatMul", linked) +
                 slice(9, 1, 1, "fusion", linked) + "{}]}");
    EXPECT_THAT(second.list(Kernel), ElementsAre("fusion 2000+1000"));
    EXPECT_EQ(second.trace->callOf(second.events(Kernel).at(0)).value().start, 1000);
}

TEST_F(Chrome, TheInterceptLayersStagesAreOneKernel) {
    const Opened opened = openText(R"json([
        {"ph":"M","name":"clintercept_start_time","pid":3,"tid":3,"args":{"start_time":1000}},
        {"ph":"M","name":"thread_name","pid":3,"tid":1.1,"args":{"name":"IOQ 0x1 Test GPU"}},
        {"ph":"X","pid":3,"tid":3,"name":"clEnqueueNDRangeKernel( blur )","ts":1,"dur":1,"args":{"id":2}},
        {"ph":"X","pid":3,"tid":1.1,"name":"blur (Queued)","ts":2,"dur":1,"args":{"id":2}},
        {"ph":"X","pid":3,"tid":1.1,"name":"blur (Execution)","ts":4,"dur":3,"args":{"id":2}},)json");
    EXPECT_THAT(opened.list(Kernel), ElementsAre("blur 4000+3000"));
    EXPECT_EQ(opened.callOf("blur"), "clEnqueueNDRangeKernel");
}

TEST_F(Chrome, TausDeviceRowsAreToldByWhatIsOnThem) {
    const auto slice = [](int tid, int start, std::string_view name) {
        return fmt::format(
            R"({{"name":"{0} ","cat":"TAU","ph":"B","ts":"{1}","pid":"0","tid":"{2}"}},{{"cat":"TAU","ph":"E","ts":"{1}.5","pid":"0","tid":"{2}"}},)",
            name, start, tid);
    };
    const Opened opened =
        openText('[' + slice(0, 1, "cl_int clEnqueueNDRangeKernel(cl_command_queue) C") +
                 slice(2, 2, "wave") + slice(4, 3, "ReadBuffer") + slice(5, 4, "pthread_join"));
    EXPECT_THAT(opened.list(Kernel), ElementsAre("wave 2000+500"));
    EXPECT_THAT(opened.list(Copy), ElementsAre("ReadBuffer 3000+500"));
    EXPECT_THAT(opened.list(Call), ElementsAre("clEnqueueNDRangeKernel 1000+500"));
}

}  // namespace
}  // namespace lanescope::test
