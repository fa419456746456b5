#include "core/base/files.h"
#include "tests/e2e/formats/formats_test.h"
#include "tests/support/paths.h"

namespace lanescope::test {
namespace {

using enum EventKind;

class Atp : public FormatsTest {
protected:
    static std::string blur() {
        const Bytes bytes = readFile(sourcePath("tests/fixtures/traces/blur.atp"));
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }

    /// What another tool would see of an export.
    Opened openAsOthersDo(const Opened& opened) const {
        exportTo(opened, "export.atp");
        const std::string text = m_scratch.read("export.atp");
        return openText(text.substr(0, text.find("=====Lanescope Records")), "trace");
    }
};

TEST_F(Atp, ReadsTheHeader) {
    const Opened opened = openText(blur());
    const CaptureInfo& info = opened.trace->info();
    EXPECT_THAT(info.command, ElementsAre("/opt/demo/blur", "--size 64"));
    EXPECT_EQ(info.properties.at("WorkingDirectory"), "/opt/demo");
    EXPECT_EQ(opened.trace->track(TrackId{0}).properties.at("variable MODE"), "a=b");
    EXPECT_THAT(info.excluded,
                ElementsAre(testing::Key("clGetEventProfilingInfo"), testing::Key("clRetainEvent"),
                            testing::Key("hsa_signal_load_relaxed")));
    EXPECT_THAT(opened.summary().warnings, IsEmpty());
}

TEST_F(Atp, JoinsCallsWithTheirTimesAndSites) {
    const Opened opened = openText(blur());
    EXPECT_THAT(opened.fieldsOf("clCreateBuffer"),
                IsSupersetOf({"argument 2=4096", "returned=0x00B1", "call site line=12",
                              "call site file=/opt/my demo/blur.c"}));
    EXPECT_THAT(opened.fieldsOf("clBuildProgram"),
                IsSupersetOf({"argument 3=\"-DA=(1);-w\"", "call site address=0x401000+0x2a"}));
    EXPECT_EQ(opened.trace->resultText(opened.event("clBuildProgram")), "CL_BUILD_PROGRAM_FAILURE");
    EXPECT_THAT(opened.fieldsOf("clGetEventInfo"),
                IsSupersetOf({"argument 4=NULL", "comment=12 consecutive calls"}));
    EXPECT_THAT(opened.fieldsOf("hsa_signal_store_relaxed"), ElementsAre("signal={9}", "value=1"));
    EXPECT_THAT(opened.list(Call), Contains("hsa_amd_profiling_convert_tick_to_system_domain 6700+10"));
    EXPECT_EQ(opened.summary().apiCalls, 9);
    EXPECT_EQ(opened.summary().failedCalls, 1);
}

TEST_F(Atp, ReadsDeviceWorkAndMarkers) {
    const Opened opened = openText(replaced(blur(), "\n", "  \r\n\r\n"));
    EXPECT_THAT(opened.list(Kernel),
                ElementsAre("blur 3200+700", "tidy untimed", "sum(int, float*) 7000+400"));
    EXPECT_THAT(opened.list(Copy),
                ElementsAre("clEnqueueWriteBuffer 2100+700", "hsa_amd_memory_async_copy 6200+300"));
    EXPECT_THAT(opened.list(Command), ElementsAre("HSA_PACKET_TYPE_BARRIER_AND untimed"));
    EXPECT_EQ(opened.events(Copy).at(0).bytes, 4096);
    EXPECT_EQ(opened.placeOf("blur"), "blur/Device 0: A_Device_Whose_Name_Is_Long_9100/Queue 1");
    EXPECT_EQ(opened.callOf("blur"), "clEnqueueNDRangeKernel");
    const std::vector<NamedValue> steps = opened.trace->details(opened.event("blur").id).values;
    EXPECT_EQ(std::pair(steps.at(0).bits, steps.at(1).bits), std::pair(3010UL, 3020UL));
    EXPECT_EQ(opened.trace->launch(0).grid, (Dim3{8, 4, 1}));
    EXPECT_EQ(opened.trace->launch(2).grid, (Dim3{4, 1, 1}));
    EXPECT_THAT(opened.list(Marker), ElementsAre("whole frame 900+4800", "filter 2950+1000"));
    EXPECT_EQ(opened.placeOf("filter"), "blur/Thread 71/Markers: My passes");
}

TEST_F(Atp, ListsThatDisagreeComeTogetherAgain) {
    const std::string text = blur();
    const std::size_t lost = text.find("31   clBuildProgram");
    const Opened opened = openText(text.substr(0, lost) + text.substr(text.find('\n', lost)));
    EXPECT_THAT(opened.list(Call), IsSupersetOf({"clBuildProgram untimed", "clEnqueueWriteBuffer 2000+900"}));
    EXPECT_THAT(opened.fieldsOf("clEnqueueTask"), Contains("argument 1=0x00E2"));
    EXPECT_THAT(opened.summary().warnings,
                ElementsAre(HasSubstr("Thread 71 has 1 fewer"), HasSubstr("no usable times for 1 event")));
}

TEST_F(Atp, PartsThatWereSavedApartOpenWithTheirFile) {
    const std::string text = blur();
    const std::size_t markers = text.find("=====Perfmarker");
    const std::size_t sites = text.find("=====CodeXL ocl Stack");
    const std::size_t afterSites = text.find("=====hsa API");
    m_scratch.write("run.amdtperfmarker",
                    replaced(text.substr(markers), "=====\n", "=====\nProfilerVersion=5.6\n"));
    m_scratch.write("run.st", text.substr(sites, afterSites - sites));
    const Strings whole = openText(text, "other.atp").everything();
    EXPECT_EQ(openText(text.substr(0, sites) + text.substr(afterSites, markers - afterSites), "run.atp")
                  .everything(),
              whole);
    // They do not count twice if it has them too.
    EXPECT_EQ(openText(text, "run.atp").everything(), whole);
}

TEST_F(Atp, TheFragmentsOfAnInterruptedRunOpenFromAnyOfThem) {
    const std::string launch =
        "66 clEnqueueNDRangeKernel {} 4592 CL_COMMAND_NDRANGE_KERNEL 0 0 0 0 1 0xA1 0 0xC1 GPU 0xE1 blur "
        "{64} {NULL} 0xEE\n";
    const std::string call = "CL_SUCCESS = clEnqueueNDRangeKernel ( 0xA1 )\n";
    m_scratch.write("50_51.ocl.apitrace", call + call + call + "CL_SUCC");
    m_scratch.write("50_51.ocl.tstamp", replaced(launch, "{}", "10 20") + replaced(launch, "{}", "110 120") +
                                            replaced(launch, "{}", "210 220"));
    m_scratch.write("50.ocltstampraw",
                    "0xEE 3 11\n0xEE 2 12\n0xEE 3 111\n0xEE 1 30\n0xEE 0 70\n0xEE 2 112\n0xEE 1 130\n0xEE 0 "
                    "150\n0xEE 3 211\n");
    m_scratch.write("50_52.hsa.tstamp", "128 hsa_amd_memory_async_copy 300 310 4\n");
    m_scratch.write("50_0.hsa.copytstamp", "52 999 320 360 4\n");
    m_scratch.write("50_0.hsa.kerneltstamp", "sum 0x5000 400 450 gfx900 {7} 0x7000\n");
    m_scratch.write("50_51.amdtperfmarker", "clBeginPerfMarker frame 5 Default\n");
    m_scratch.write("60_61.ocl.apitrace", call);
    const Opened opened = open({m_scratch / "50.ocltstampraw"});
    EXPECT_THAT(opened.list(Kernel), ElementsAre("blur 30+40", "blur 130+20", "blur untimed", "sum 400+50"));
    EXPECT_THAT(opened.list(Copy), ElementsAre("hsa_amd_memory_async_copy 320+40"));
    EXPECT_THAT(opened.list(Marker), ElementsAre("frame 5+445"));
    EXPECT_EQ(opened.placeOf("clEnqueueNDRangeKernel"), "Process 50/Thread 51");
    EXPECT_EQ(opened.summary().apiCalls, 4);
    EXPECT_EQ(opened.summary().lost, 1);
    EXPECT_EQ(open({m_scratch.path()}).summary().processes, 2);
}

TEST_F(Atp, AnExportsOwnSectionsKeepAllThatTheFormatHolds) {
    const Opened original = openText(blur(), "original");
    const Opened again = openAsOthersDo(original);
    Strings expected = original.everything();
    std::erase_if(expected,
                  [](const std::string& line) { return line.find("BARRIER") != std::string::npos; });
    EXPECT_EQ(again.everything(), expected);
    EXPECT_EQ(again.trace->info(), original.trace->info());
    EXPECT_EQ(again.trace->track(TrackId{0}), original.trace->track(TrackId{0}));
    EXPECT_THAT(m_scratch.read("export.atp"), HasSubstr("\n66   clEnqueueNDRangeKernel "));
}

TEST_F(Atp, OtherToolsSeeARecordingsKernelsCopiesAndCalls) {
    for (const char* capture : {"tests/fixtures/nvidia-opencl.lsc", "tests/fixtures/nvidia-pytorch.lsc"}) {
        const Opened original = open({sourcePath(capture)});
        const Opened again = openAsOthersDo(original);
        EXPECT_EQ(again.list(Kernel), original.list(Kernel));
        EXPECT_EQ(again.list(Call), original.list(Call));
        EXPECT_EQ(again.summary().copyNs, original.summary().copyNs);
        EXPECT_EQ(again.summary().failedCalls, original.summary().failedCalls);
    }
}

TEST_F(Atp, AGridBeyond32BitsIsExportedAsTheLargest) {
    const Opened opened = openText(R"([{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":1,"dur":2,
        "args":{"grid":[16777216,1,1],"block":[256,1,1]}}])",
                                   "original");
    EXPECT_EQ(openAsOthersDo(opened).trace->launch(0).grid, (Dim3{16777216, 1, 1}));
}

TEST_F(Atp, AnImpossibleTimeIsExportedAsOneThatNeverCame) {
    const Opened opened = openText(R"([{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":-1,
        "args":{"started":9223372036854775807,"ended":5000000000000000000}}])");
    exportTo(opened, "export.atp");
    EXPECT_THAT(m_scratch.read("export.atp"), testing::ContainsRegex("\nk +0x0 +0 +0 "));
}

}  // namespace
}  // namespace lanescope::test
