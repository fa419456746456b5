#include <gmock/gmock.h>

#include <csignal>
#include <set>
#include <sstream>

#include "core/base/files.h"
#include "tests/support/hip_runtime_test.h"
#include "tests/support/process.h"

namespace lanescope::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr int kAborted = 128 + SIGABRT;
constexpr int kSegmentationFault = 128 + SIGSEGV;

std::string emulatorLibrary() {
    return buildPath("lib/lanescope/emulator/libhsa-runtime64.so.1");
}

std::vector<std::string> linesOf(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

/// "faults.hip:N\n", for the line that ends in this comment.
std::string faultLine(const std::string& comment) {
    const Bytes source = readFile(sourcePath("tests/e2e/emulator/faults.hip"));
    int number = 0;
    for (const std::string& line : linesOf({reinterpret_cast<const char*>(source.data()), source.size()})) {
        ++number;
        if (line.ends_with("// " + comment)) return "faults.hip:" + std::to_string(number) + "\n";
    }
    ADD_FAILURE() << "No line ends in " << comment;
    return comment;
}

class Emulator : public HipRuntimeTest {
protected:
    static ProcessResult emulate(std::string_view name, std::vector<std::string> arguments,
                                 const ProcessOptions& options = {}) {
        arguments.insert(arguments.begin(), {"emulate", "--", program(name)});
        return runLanescope(std::move(arguments), options);
    }

    static void expectPasses(std::string_view name, std::vector<std::string> arguments,
                             const ProcessOptions& options = {}) {
        const ProcessResult result = emulate(name, std::move(arguments), options);
        EXPECT_EQ(result.status, 0) << result;
        EXPECT_EQ(result.out, "done\n");
        EXPECT_EQ(result.err, "");
    }
    static void expectMemoryCase(const std::string& name) { expectPasses("emulator_memory", {name}); }
    static void expectExecutionCase(const std::string& name) { expectPasses("emulator_execution", {name}); }

    /// The program aborts with one report, whether it was optimised or not.
    static void expectFault(const std::string& name, const testing::Matcher<std::string>& report) {
        for (const char* variant : {"emulator_faults", "emulator_faults_unoptimised"}) {
            SCOPED_TRACE(variant);
            const ProcessResult result = emulate(variant, {name});
            EXPECT_EQ(result.status, kAborted) << result;
            EXPECT_EQ(result.out, "");
            EXPECT_THAT(result.err, report);
            const char* opening = "lanescope: The emulated GPU stopped kernel ";
            EXPECT_NE(result.err.find(opening), std::string::npos);
            EXPECT_EQ(result.err.find(opening), result.err.rfind(opening));
        }
    }
};

// clang-format off
TEST_P(Emulator, CopiesOfEverySize) { expectMemoryCase("copies"); }
TEST_P(Emulator, Fills) { expectMemoryCase("fills"); }
TEST_P(Emulator, PitchedCopies) { expectMemoryCase("pitched-copies"); }
TEST_P(Emulator, VolumeCopies) { expectMemoryCase("volume-copies"); }
TEST_P(Emulator, PinnedMemory) { expectMemoryCase("pinned"); }
TEST_P(Emulator, RegisteredMemory) { expectMemoryCase("registered"); }
TEST_P(Emulator, ManagedMemory) { expectMemoryCase("managed"); }
TEST_P(Emulator, ManagedMemoryKeepsAdvice) { expectMemoryCase("managed-advice"); }
TEST_P(Emulator, ManagedVariable) { expectMemoryCase("managed-variable"); }
TEST_P(Emulator, StreamOrderedMemory) { expectMemoryCase("stream-ordered"); }
TEST_P(Emulator, DeviceAndConstantVariables) { expectMemoryCase("symbols"); }
TEST_P(Emulator, DeviceMalloc) { expectMemoryCase("heap"); }
TEST_P(Emulator, FreshMemoryIsPoisoned) { expectMemoryCase("poison"); }
TEST_P(Emulator, HugeAllocationIsPoisonedWithoutUsingMemory) { expectMemoryCase("huge-allocation"); }
TEST_P(Emulator, ManySmallAllocations) { expectMemoryCase("many-allocations"); }
TEST_P(Emulator, RunsOutOfMemory) { expectMemoryCase("out-of-memory"); }

TEST_P(Emulator, DispatchIsAsynchronousAndTimed) { expectExecutionCase("asynchronous"); }
TEST_P(Emulator, StreamsRunAtTheSameTime) { expectExecutionCase("concurrent-streams"); }
TEST_P(Emulator, EventsAndCallbacksKeepTheirOrder) { expectExecutionCase("events-and-callbacks"); }
TEST_P(Emulator, StreamWaitsForAValue) { expectExecutionCase("wait-value"); }
TEST_P(Emulator, ManyThreadsWrapTheQueues) { expectExecutionCase("many-threads"); }
TEST_P(Emulator, Graph) { expectExecutionCase("graph"); }
TEST_P(Emulator, CooperativeLaunch) { expectExecutionCase("cooperative"); }
TEST_P(Emulator, RuntimeCompilation) { expectExecutionCase("hiprtc"); }
TEST_P(Emulator, ForkedChildrenExit) { expectExecutionCase("fork"); }
TEST_P(Emulator, ExitsWhileKernelsRun) { expectExecutionCase("exit-while-busy"); }
TEST_P(Emulator, ThreadsSleepWhileIdle) { expectExecutionCase("idle"); }
// clang-format on

TEST_P(Emulator, DefinesEveryImportAndDescribesItself) {
    expectPasses("emulator_execution", {"properties"}, {.environment = {"LD_BIND_NOW=1"}});
}

TEST_P(Emulator, LoadsAndUnloadsAModule) {
    expectPasses("emulator_execution", {"module", buildPath("tests/code/emulator_module.co")});
}

TEST_P(Emulator, SeveralGpus) {
    expectPasses("emulator_memory", {"several-gpus", "3"}, {.environment = {"LANESCOPE_EMULATOR_GPUS=3"}});
}

TEST_P(Emulator, CooperativeLaunchAcrossGpus) {
    expectPasses("emulator_execution", {"cooperative-across-gpus"},
                 {.environment = {"LANESCOPE_EMULATOR_GPUS=2"}});
}

TEST_P(Emulator, VirtualMemory) {
    if (GetParam() != "rocm6") GTEST_SKIP() << "HIP 5.2 has no virtual memory management on Linux.";
    expectMemoryCase("virtual-memory");
    EXPECT_THAT(emulate("emulator_memory", {"virtual-memory", "1"}).err, HasSubstr("read-only memory"));
    EXPECT_THAT(emulate("emulator_memory", {"virtual-memory", "0"}).err, HasSubstr("call hipMemSetAccess"));
}

TEST_P(Emulator, VisibleDevicesSelectGpus) {
    expectPasses("emulator_memory", {"several-gpus", "2"},
                 {.environment = {"LANESCOPE_EMULATOR_GPUS=4", "HIP_VISIBLE_DEVICES=1,3"}});
}

TEST_P(Emulator, BothVisibilityVariablesChooseAndOrderGpus) {
    const auto expectGpus = [](std::vector<std::string> environment, std::string_view numbers) {
        std::string expected;
        for (const char number : numbers)
            expected += std::string("0000:0") + number + ":00.0 000000000000000" + number + '\n';
        environment.emplace_back("LANESCOPE_EMULATOR_GPUS=4");
        const ProcessResult result =
            emulate("emulator_execution", {"list-gpus"}, {.environment = environment});
        EXPECT_EQ(result.out, expected + "done\n") << environment.front() << result;
    };
    expectGpus({"HIP_VISIBLE_DEVICES=2,0"}, "31");
    expectGpus({"ROCR_VISIBLE_DEVICES=3, gpu-0000000000000002 ,3,0"}, "42");
    expectGpus({"ROCR_VISIBLE_DEVICES=3,1,0", "HIP_VISIBLE_DEVICES=2,0"}, "14");
    expectGpus({"ROCR_VISIBLE_DEVICES=1,GPU-00,2"}, "2");
    expectGpus({"ROCR_VISIBLE_DEVICES=4"}, "");
    expectPasses("emulator_memory", {"several-gpus", "2"},
                 {.environment = {"LANESCOPE_EMULATOR_GPUS=4", "ROCR_VISIBLE_DEVICES=3,1"}});
}

TEST_P(Emulator, PeerMemoryNeedsPeerAccess) {
    const ProcessOptions twoGpus{.environment = {"LANESCOPE_EMULATOR_GPUS=2"}};
    expectPasses("emulator_memory", {"peer-access"}, twoGpus);
    const ProcessResult result = emulate("emulator_faults", {"peer-memory"}, twoGpus);
    EXPECT_EQ(result.status, kAborted) << result;
    EXPECT_THAT(result.err, HasSubstr("belongs to another GPU; call hipDeviceEnablePeerAccess"));
}

TEST_P(Emulator, DevicePrintf) {
    const ProcessResult result = emulate("emulator_execution", {"print"});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_EQ(result.out, "lane 66 2.50\ndone\n");
}

TEST_P(Emulator, DevicePrintfFromManyWaves) {
    std::multiset<std::string> expected{"done"};
    for (int item = 0; item < 1000; ++item) expected.insert("item " + std::to_string(item));
    const std::vector<std::string> lines = linesOf(emulate("emulator_execution", {"print-much"}).out);
    EXPECT_EQ(std::multiset(lines.begin(), lines.end()), expected);
}

TEST_P(Emulator, DevicePrintfFromManyStreamsAndGpus) {
    const ProcessResult result =
        emulate("emulator_execution", {"print-from-streams"}, {.environment = {"LANESCOPE_EMULATOR_GPUS=2"}});
    std::vector<std::string> expected(16, "item 0");
    expected.emplace_back("done");
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_EQ(linesOf(result.out), expected);
}

TEST_P(Emulator, SaysWhatItDoesNotSupport) {
    for (const auto& [name, feature] : {std::pair{"ipc", "memory shared between processes"},
                                        std::pair{"texture", "textures and surfaces"}}) {
        const ProcessResult result = emulate("emulator_execution", {name});
        EXPECT_EQ(result.out, "done\n") << result;
        EXPECT_THAT(result.err, HasSubstr(std::string("does not support ") + feature));
    }
}

TEST_P(Emulator, ForkedChildCannotLaunch) {
    const ProcessResult result = emulate("emulator_execution", {"launch-in-child"});
    EXPECT_EQ(result.out, "done\n") << result;
    EXPECT_THAT(result.err, HasSubstr("forked after HIP had started cannot use the GPU"));
}

TEST_P(Emulator, OverrunOfOneElementFaults) {
    expectFault("overrun",
                AllOf(HasSubstr("kernel storeEach(int*)"), HasSubstr("end of a device allocation"),
                      HasSubstr("_store_dword"), Not(HasSubstr("cause")),
                      HasSubstr("(2, 0, 0), wave 1, lane 63,"), HasSubstr(faultLine("The store."))));
}

TEST_P(Emulator, NullPointerFaults) {
    expectFault("null-pointer", AllOf(HasSubstr("kernel loadOne"), HasSubstr(faultLine("The load."))));
}

TEST_P(Emulator, FreedMemoryFaults) {
    expectFault("after-free", AllOf(HasSubstr(faultLine("The load.")), HasSubstr("has been freed")));
    expectFault("managed-after-free", AllOf(HasSubstr(faultLine("The store.")), HasSubstr("has been freed")));
}

TEST_P(Emulator, UnwrittenPointerFaultsAndEarlierOutputSurvives) {
    const ProcessResult result = emulate("emulator_faults", {"unwritten-pointer"});
    EXPECT_EQ(result.status, kAborted) << result;
    EXPECT_EQ(result.out, "before\n");
    EXPECT_THAT(result.err, HasSubstr("read from memory that was never written"));
}

TEST_P(Emulator, UnregisteredMemoryFaults) {
    expectFault("unregistered", HasSubstr(faultLine("The store.")));
}

TEST_P(Emulator, ReadOnlyHostMemoryFaults) {
    expectFault("read-only", AllOf(HasSubstr("read-only memory"), HasSubstr(faultLine("The store."))));
}

TEST_P(Emulator, FailedAssertionFaults) {
    expectFault("assertion", AllOf(HasSubstr("item != bad"), HasSubstr("s_trap 2"),
                                   HasSubstr("(1, 0, 0), wave 1, lane 5,"),
                                   HasSubstr("source       " + faultLine("The assertion."))));
}

TEST_P(Emulator, TrapFaults) {
    expectFault("trap",
                AllOf(HasSubstr("wave 1, lane 6, work-item (70, 0, 0)"), HasSubstr(faultLine("The trap."))));
}

TEST_P(Emulator, UnknownInstructionFaults) {
    expectFault("unknown-instruction", AllOf(HasSubstr("kernel garbage()"), HasSubstr(".long 0xffffffff"),
                                             HasSubstr(faultLine("The unknown instruction."))));
}

TEST_P(Emulator, KernelsCannotWritePageableMemory) {
    const ProcessResult result = emulate("emulator_faults", {"host-pointer"});
    constexpr int kMemoryUntouched = 40;
    EXPECT_EQ(result.status, kMemoryUntouched) << result;
    EXPECT_THAT(result.err, AllOf(HasSubstr(faultLine("The store.")), HasSubstr("ordinary host memory")));
}

TEST_P(Emulator, StrictModeStopsTheHostInDeviceMemory) {
    const ProcessResult allocation = emulate("emulator_faults", {"host-reads"});
    EXPECT_EQ(allocation.status, kSegmentationFault) << allocation;
    EXPECT_THAT(allocation.err, AllOf(StartsWith("lanescope: The host touched device memory"),
                                      HasSubstr("byte 12 of a device allocation")));

    const ProcessResult variable = emulate("emulator_faults", {"host-writes-variable"});
    EXPECT_EQ(variable.status, kSegmentationFault) << variable;
    EXPECT_THAT(variable.err, HasSubstr("of a code object's variables"));
}

TEST_P(Emulator, OtherwiseTheHostMayTouchDeviceMemory) {
    const ProcessResult result =
        runProcess({buildPath("bin/lanescope"), "emulate", "--", program("emulator_faults"), "host-reads"},
                   {.environment = {"LANESCOPE_EMULATOR_STRICT"}});
    EXPECT_EQ(result.out, "3\ndone\n") << result;
}

TEST_P(Emulator, StrictModeLeavesOtherCrashesToTheProgram) {
    const ProcessResult result = emulate("emulator_faults", {"own-crash"});
    EXPECT_EQ(result.status, 42) << result;
    EXPECT_EQ(result.err, "");
}

TEST_P(Emulator, SaysWhichArchitectureToCompileFor) {
    const ProcessResult result = emulate("emulator_foreign", {});
    EXPECT_THAT(result.err,
                HasSubstr("emulator_foreign has GPU code only for gfx1030, gfx906; compile it with "
                          "--offload-arch=gfx90a to run it on the emulated GPU.\n"));
}

TEST_P(Emulator, CodeObjectVersion5) {
    if (!std::filesystem::exists(program("emulator_version5"))) GTEST_SKIP() << "It needs Debian's clang-19.";
    const ProcessResult result = emulate("emulator_version5", {});
    if (result.out.starts_with("HIP 5.2\n")) {
        EXPECT_THAT(result.err, HasSubstr("has GPU code of version 5, which HIP 5.2 cannot load"));
    } else {
        EXPECT_THAT(result.out, EndsWith("\n3 groups of 70: fibonacci(12) = 144\n")) << result;
        EXPECT_EQ(result.err, "");
    }
}

TEST_P(Emulator, RefusesAnUnknownArchitecture) {
    const ProcessResult result =
        runProcess({program("emulator_execution"), "properties"},
                   {.environment = {"LD_PRELOAD=" + emulatorLibrary(), "LANESCOPE_EMULATOR_ARCH=gfx1"}});
    EXPECT_THAT(result.out, Not(HasSubstr("done")));
    EXPECT_THAT(result.err, StartsWith("lanescope: There is no emulated \"gfx1\"; choose gfx90a"));
}

TEST_P(Emulator, RefusesABadSetting) {
    const ProcessResult result =
        emulate("emulator_execution", {"properties"}, {.environment = {"LANESCOPE_EMULATOR_GPUS=two"}});
    EXPECT_THAT(result.out, Not(HasSubstr("done")));
    EXPECT_EQ(result.err,
              "lanescope: LANESCOPE_EMULATOR_GPUS is \"two\"; set it to a number from 1 to 16.\n");
}

INSTANTIATE_FOR_HIP_RUNTIMES(Emulator);

TEST(EmulatorLibrary, LeavesOtherProgramsAlone) {
    const ProcessResult result =
        runLanescope({"emulate", "--", "sh", "-c",
                      "grep Threads /proc/$$/status; grep -c libhsa-runtime64 /proc/$$/maps"});
    const std::vector<std::string> lines = linesOf(result.out);
    ASSERT_EQ(lines.size(), 2U) << result;
    EXPECT_EQ(lines[0], "Threads:\t1");
    EXPECT_NE(lines[1], "0");
    EXPECT_EQ(result.err, "");
}

TEST(EmulatorLibrary, ExportsOnlyItsInterface) {
    const std::vector<std::string> lines =
        linesOf(runProcess({"nm", "-D", "--defined-only", emulatorLibrary()}).out);
    EXPECT_GT(lines.size(), 89U);
    EXPECT_THAT(lines, testing::Each(testing::ContainsRegex(
                           " (hsa_[a-z0-9_]+@@ROCR_1|munmap@@GLIBC_2.2.5|"
                           "lanescope_emulator_run_in_order@@LANESCOPE_1|A [A-Z0-9_.]+)$")));
}

TEST(EmulatorLibrary, BringsNoCppLibraryIntoTheProgram) {
    EXPECT_THAT(runProcess({"ldd", emulatorLibrary()}).out,
                AllOf(HasSubstr("libc.so"), Not(HasSubstr("libstdc++")), Not(HasSubstr("libLLVM"))));
}

}  // namespace
}  // namespace lanescope::test
