#include "core/analysis/event_list.h"
#include "core/analysis/hardware_counters.h"
#include "tests/e2e/formats/formats_test.h"
#include "tests/support/paths.h"

namespace lanescope::test {
namespace {

using enum EventKind;

class Rocprof : public FormatsTest {
protected:
    static std::filesystem::path table(const std::string& kind) {
        return sourcePath("tests/fixtures/traces/90_" + kind + ".csv");
    }
    static Opened run() {
        return open({table("kernel_trace"), table("counter_collection"), table("hip_api_trace"),
                     table("memory_copy_trace"), table("agent_info")});
    }
};

constexpr const char* kClean =
    "Kind,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n"
    "KERNEL_DISPATCH,2,\"f(int, \"\"x\"\")\",812345678901234,812345678903235\n"
    "KERNEL_DISPATCH,2,g,812345678905001,812345678905602\n";

TEST_F(Rocprof, TheFilesOfARunAreOneProcessWithLinks) {
    const Opened opened = run();
    EXPECT_THAT(opened.list(Kernel),
                ElementsAre("scale(float*, int) 812345678901234+2001", "shift(float*) 812345678905001+601"));
    EXPECT_EQ(opened.placeOf("shift(float*)"), "Process 90/Device 0: Test GPU/Queue 1");
    EXPECT_EQ(opened.callOf("shift(float*)"), "hipModuleLaunchKernel");
    EXPECT_EQ(opened.trace->launch(0).grid, (Dim3{16, 1, 1}));
    EXPECT_EQ(opened.name(opened.trace->callOf(opened.events(Copy).at(0)).value()), "hipMemcpy");
    EXPECT_EQ(opened.summary().processes, 1);
    EXPECT_THAT(opened.summary().warnings, IsEmpty());
}

TEST_F(Rocprof, HardwareCountersSortTheirKernels) {
    const Opened opened = run();
    EXPECT_THAT(counterNames(*opened.trace), ElementsAre("SQ_WAVES", "VALUBusy"));
    for (const auto& [counter, highest] :
         {std::pair("SQ_WAVES", "scale(float*, int)"), {"VALUBusy", "shift(float*)"}}) {
        const EventList list(opened.trace,
                             {.sortBy = EventColumn::Counter, .descending = true, .counter = counter});
        EXPECT_EQ(opened.name(list.rows(0, 1).at(0)), highest);
        EXPECT_EQ(list.find(opened.event(highest).id), 0);
        EXPECT_NE(list.rows(2, 1).at(0).kind, Kernel);
    }
    // Alone, they bring their kernels with them.
    EXPECT_EQ(open({table("counter_collection")}).list(Kernel), opened.list(Kernel));
}

TEST_F(Rocprof, TheFirstVersionHasAColumnForEachCounter) {
    const Opened opened = openText(
        "Index,KernelName,gpu-id,queue-id,pid,tid,grd,wgr,L2CacheHit,DispatchNs,BeginNs,EndNs,CompleteNs\n"
        "0,\"add(int*) [clone .kd]\",1,0,7,7,512,64,99.5,90,100,130,140\n");
    EXPECT_THAT(opened.list(Kernel), ElementsAre("add(int*) 100+30"));
    EXPECT_EQ(counterValue(opened.trace->details(opened.event("add(int*)").id), "L2CacheHit"), 99.5);
}

TEST_F(Rocprof, ATableThatASpreadsheetSavedReadsAsTheCleanOne) {
    const Strings clean = openText(kClean).list(Kernel);
    EXPECT_THAT(clean, ElementsAre("f(int, \"x\") 812345678901234+2001", "g 812345678905001+601"));
    std::string wide = "\xff\xfe";
    for (const char letter : std::string_view(kClean)) wide += {letter, '\0'};
    const Strings variants{"\xef\xbb\xbf" + replaced(kClean, "\n", "\r\n"),
                           replaced(replaced(kClean, ",", ";"), "int; ", "int, "),
                           "Kernels of Tuesday,,,,\n,,,,\n" + replaced(kClean, "\n", "\n,,,,\n"),
                           replaced(kClean, "Kernel_Name,Start_Timestamp", "KERNEL NAME,start_timestamp"),
                           replaced(kClean, "812345678905001", "\"812,345,678,905,001\""),
                           replaced(kClean, "812345678905001", "8.12345678905001E+14"),
                           ("End_Timestamp\tKernel_Name\tStart_Timestamp\n812345678903235\t\"f(int, "
                            "\"\"x\"\")\"\t812345678901234\n812345678905602\tg\t812345678905001"),
                           replaced(kClean, "End_Timestamp\n", "End_Timestamp\n,,,-,-\n") +
                               "Total,4,,1624691357806235,1624691357808837\n",
                           wide};
    for (const std::string& variant : variants) {
        const Opened opened = openText(variant);
        EXPECT_EQ(opened.list(Kernel), clean) << variant;
        EXPECT_THAT(opened.summary().warnings, IsEmpty()) << variant;
    }
}

TEST_F(Rocprof, LostDigitsAreNamed) {
    const std::string header = "Kernel_Name,Start_Timestamp,End_Timestamp\n";
    EXPECT_THAT(refusalOfText(header + "f,8.12346E+14,8.12346E+14\n"),
                HasSubstr("a spreadsheet has rounded its numbers (line 2 has 8.12346E+14"));
    EXPECT_THAT(refusalOfText("Kind,Start_Timestamp,End_Timestamp\nKERNEL_DISPATCH,1,2\n"),
                HasSubstr("lacks the column"));
    const std::string row = "f,8123456789012340,8123456789032350\n";
    EXPECT_THAT(openText(header + row + "g,8123456789050010,8123456789056020\n").summary().warnings,
                ElementsAre(HasSubstr("rounded to 15 digits")));
    // The same two times again are no evidence.
    EXPECT_THAT(openText(header + row + row + row).summary().warnings, IsEmpty());
}

TEST_F(Rocprof, ABadRowCostsOnlyItself) {
    const Summary summary = openText(replaced(kClean, "KERNEL_DISPATCH,2,g",
                                              "KERNEL_DISPATCH,2,h,soon,later\nKERNEL_DISPATCH,2,g") +
                                     "KERNEL_DISPATCH,2,\"cu")
                                .summary();
    EXPECT_EQ(summary.kernels, 2);
    EXPECT_THAT(summary.warnings,
                ElementsAre(HasSubstr("2 records in rows that do not fit the header (the first at line 3")));
}

TEST_F(Rocprof, ItsOwnJsonNamesRecordsThroughItsTables) {
    const std::string text = R"json({"rocprofiler-sdk-tool":[{"metadata":{"pid":12},
        "agents":[{"id":{"handle":900},"type":2,"logical_node_id":2,"gpu_index":0,"product_name":"Test GPU"}],
        "strings":{"buffer_records":[{"kind":"NONE","operations":[]},{"kind":"HIP_RUNTIME_API","operations":["hipInit","hipLaunchKernel"]},
                                     {"kind":"MEMORY_COPY","operations":["MEMORY_COPY_NONE","MEMORY_COPY_HOST_TO_DEVICE"]}]},
        "kernel_symbols":[{"kernel_id":4,"kernel_name":"_Z3addPi.kd","formatted_kernel_name":"add(int*)"}],
        "buffer_records":{
          "hip_api":[{"kind":1,"operation":1,"correlation_id":{"internal":8},"thread_id":12,"start_timestamp":10,"end_timestamp":20}],
          "memory_copy":[{"kind":2,"operation":1,"bytes":64,"dst_agent_id":{"handle":900},"start_timestamp":1,"end_timestamp":5}],
          "kernel_dispatch":[{"correlation_id":{"internal":8},"start_timestamp":30,"end_timestamp":70,"dispatch_info":
            {"agent_id":{"handle":900},"queue_id":{"handle":1},"kernel_id":4,"workgroup_size":{"x":64,"y":1,"z":1},"grid_size":{"x":256,"y":1,"z":1}}}]}}]})json";
    const Opened opened = openText(text);
    EXPECT_THAT(opened.list(Kernel), ElementsAre("add(int*) 30+40"));
    EXPECT_EQ(opened.placeOf("add(int*)"), "Process 12/Device 0: Test GPU/Queue 1");
    EXPECT_EQ(opened.callOf("add(int*)"), "hipLaunchKernel");
    EXPECT_EQ(opened.summary().copiedBytes, 64);
    EXPECT_EQ(opened.trace->launch(0).grid, (Dim3{4, 1, 1}));

    const Summary broken = openText(replaced(text, R"("bytes":64)", R"("bytes" 64)")).summary();
    EXPECT_EQ(broken.kernels, 1);
    EXPECT_EQ(broken.lost, 1);
    const Summary cut = openText(text.substr(0, text.find("dispatch_info"))).summary();
    EXPECT_EQ(cut.apiCalls, 1);
    EXPECT_EQ(cut.warnings.size(), 1);
}

}  // namespace
}  // namespace lanescope::test
