// lanescope babel, on PoCL and on the emulated GPU. tests/device runs it on CUDA.

#include "capture/babel/measurement.h"
#include "capture/babel/rvs_config.h"
#include "core/base/error.h"
#include "tests/e2e/answers/json_result.h"

namespace lanescope::test {
namespace {

using namespace babel;
using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

Words onPocl(const Words& flags) {
    Words arguments{"babel", "--api", "opencl"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return arguments;
}

TEST(Babel, RunsSevenKernelsAndCountsTheirBytes) {
    const Json run = jsonOf(onPocl({"-s", "100003", "-n", "70"}))["runs"].at(0);
    EXPECT_THAT(eachOf(run["results"], "function"),
                ElementsAre("Read", "Write", "Copy", "Mul", "Add", "Triad", "Dot"));
    EXPECT_EQ(run["num_times"], 70);
    EXPECT_EQ(run["valid"], true);
    EXPECT_EQ(run["emulated"], false);
    for (std::size_t i = 0; const double weight : {1, 1, 2, 2, 3, 3, 2}) {
        const Json& result = run["results"][i++];
        EXPECT_NEAR(result["bandwidth"].get<double>() * 1e6 * result["min_seconds"].get<double>(),
                    weight * 100003 * 8, 1e-3);
        EXPECT_LE(result["min_seconds"], result["mean_seconds"]);
        EXPECT_LE(result["mean_seconds"], result["max_seconds"]);
    }
}

TEST(Babel, PrintsAsBabelStreamDoes) {
    const auto printed = [](Words flags) {
        flags.insert(flags.end(), {"--arraysize", "4096", "--numtimes", "3"});
        return runLanescope(onPocl(flags));
    };
    EXPECT_THAT(printed({"--csv", "--only", "Classic"}).out,
                StartsWith("function,num_times,n_elements,sizeof,max_mbytes_per_sec,min_runtime,max_runtime,"
                           "avg_runtime\nCopy,3,4096,8,"));
    EXPECT_THAT(printed({"--csv", "--mibibytes", "--float", "--nstream-only"}).out,
                HasSubstr("max_mibytes_per_sec,min_runtime,max_runtime,avg_runtime\nNstream,3,4096,4,"));
    EXPECT_THAT(printed({"--csv", "--triad-only"}).out,
                StartsWith("function,num_times,n_elements,sizeof,gbytes_per_sec,runtime\nTriad,3,4096,8,"));
    EXPECT_THAT(printed({"--triad-only", "--mibibytes"}).out,
                AllOf(HasSubstr("Runtime (seconds): "), HasSubstr("Bandwidth (GiB/s): ")));
    const ProcessResult table = printed({});
    EXPECT_THAT(table.out,
                AllOf(HasSubstr("Precision: double\n"),
                      HasSubstr("Function    MBytes/sec  Min (sec)   Max         Average\nRead  ")));
    EXPECT_THAT(table.err, HasSubstr("fit in the"));
    EXPECT_THAT(runLanescope({"babel", "--list"}).out, ContainsRegex("opencl +0 "));
}

TEST(Babel, EveryShapeAndOrderIsValid) {
    for (const Words& flags : std::vector<Words>{
             {"-s", "1", "--float"},
             {"-s", "5001", "--float", "--only", "All", "--data", "normal"},
             {"-s", "5001", "--order", "Isolated", "--only", "All", "--data", "normal"},
             {"-s", "5001", "--order", "Sustained", "--data", "zero"},
             {"-s", "5001", "--dwords", "1", "--chunks", "3", "--group-size", "32", "--only", "mul,dot"}}) {
        for (Words arguments : {onPocl({}), Words{"babel", "--emulate"}}) {
            arguments.insert(arguments.end(), flags.begin(), flags.end());
            arguments.insert(arguments.end(), {"-n", "35"});
            EXPECT_EQ(jsonOf(arguments)["valid"], true) << testing::PrintToString(arguments);
        }
    }
}

TEST(Babel, SeveralEmulatedDevicesAreLabelled) {
    const Words arguments{"babel", "--emulate", "-s",    "2048",     "-n",
                          "2",     "--only",    "triad", "--device", "0,2"};
    const ProcessOptions three{.environment = {"LANESCOPE_EMULATOR_GPUS=3"}};
    const Json json = jsonOf(arguments, 0, three);
    EXPECT_THAT(eachOf(json["runs"], "device"), ElementsAre("0", "2"));
    EXPECT_EQ(json["emulated"], true);
    EXPECT_THAT(runLanescope(arguments, three).out,
                AllOf(HasSubstr("EMULATED"), ContainsRegex("\n0 +Triad .*\n2 +Triad ")));
    const ProcessResult csv = runLanescope({"emulate", "--", buildPath("bin/lanescope"), "babel", "-s",
                                            "2048", "-n", "2", "--csv", "--device", "all"},
                                           three);
    EXPECT_THAT(csv.out, AllOf(StartsWith("gpu_id,function,"), HasSubstr("\n2,Dot,2,2048,8,")));
    EXPECT_THAT(csv.err, HasSubstr("These results are emulated"));
}

TEST(Babel, CompilesWithHip6Too) {
    const std::filesystem::path runtime = ROCM6_HIP_RUNTIME;
    if (!std::filesystem::exists(runtime))
        GTEST_SKIP() << "HIP 6.3.3 is not installed; packaging/install-rocm6.sh installs it.";
    const ProcessOptions options{
        .environment = {"ROCM_PATH=" + runtime.parent_path().parent_path().native()}};
    EXPECT_EQ(jsonOf({"babel", "--emulate", "-s", "5001", "-n", "2", "--only", "All"}, 0, options)["valid"],
              true);
}

TEST(Babel, SweepsSizesAndSamplesADuration) {
    EXPECT_THAT(eachOf(jsonOf(onPocl({"-s", "20000", "-n", "2", "--sweep"}))["runs"], "n_elements"),
                ElementsAre("5000", "10000", "20000"));
    const Json run = jsonOf(onPocl({"-s", "20000", "--duration", "300ms", "--only", "copy"}))["runs"].at(0);
    EXPECT_THAT(eachOf(run["samples"], "function"), AllOf(Contains("Copy"), Each("Copy")));
}

TEST(Babel, AnInterruptedStressGivesWhatItHas) {
    const ScratchFolder scratch;
    const ProcessResult result =
        runProcess({"bash", "-c", R"("$0" babel --api opencl -s 9999 --duration 1min --json-lines >"$1" &
        until grep -q sample "$1"; do sleep 0.05; done; kill $!; wait $!)",
                    buildPath("bin/lanescope"), scratch / "lines"});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.err, HasSubstr("interrupted"));
    EXPECT_THAT(scratch.read("lines"), HasSubstr(R"("valid":true)"));
}

TEST(Babel, AWrongElementGivesStatusOneAndItsIndex) {
    // The driver is made to compile a Triad that is wrong in one vector.
    const ProcessOptions broken{
        .environment = {"POCL_EXTRA_BUILD_FLAGS=-DFMA(x,y,z)=(fma(x,y,z)+(i==617&&k==1))"}};
    const Words arguments = onPocl({"-s", "5000", "-n", "2", "--only", "triad"});
    const ProcessResult result = runLanescope(arguments, broken);
    EXPECT_EQ(result.status, 1) << result;
    EXPECT_THAT(result.err, HasSubstr("Validation failed: a[1235] is 1.32"));
    EXPECT_THAT(result.out, HasSubstr("Validation: FAILED"));
    EXPECT_EQ(jsonOf(arguments, 1, broken)["runs"][0]["mismatch"]["index"], 1235);
    EXPECT_EQ(runLanescope(onPocl({"-s", "5000", "-n", "2", "--silence-errors"}), broken).status, 0);
}

/// A real device, whose memory loses one bit after a chosen launch.
class FlakyDevice : public Device {
public:
    FlakyDevice(std::unique_ptr<Device> real, int launches) : m_real(std::move(real)), m_launches(launches) {}

    Room room() override { return m_real->room(); }
    void compile(const Shape& shape) override { m_real->compile(shape); }
    void allocate(const std::array<std::uint64_t, kBufferCount>& sizes) override { m_real->allocate(sizes); }
    void copy(Buffer to, Buffer from, std::uint64_t size) override { m_real->copy(to, from, size); }
    void finish() override { m_real->finish(); }
    void write(Buffer to, std::uint64_t offset, ByteView bytes) override { m_real->write(to, offset, bytes); }
    void read(Buffer from, std::uint64_t offset, std::span<std::byte> into) override {
        m_real->read(from, offset, into);
    }
    void launch(Kernel kernel, std::uint64_t groups, std::uint64_t elements) override {
        m_real->launch(kernel, groups, elements);
        if (--m_launches != 0) return;
        std::byte lowest{};
        read(Buffer::A, 7777 * sizeof(double), {&lowest, 1});
        lowest ^= std::byte{1};
        write(Buffer::A, 7777 * sizeof(double), {&lowest, 1});
    }

private:
    std::unique_ptr<Device> m_real;
    int m_launches;
};

TEST(Babel, OneBitIsCaughtInTheMiddleOfALongRun) {
    const DeviceFacts facts = listDevices(Api::OpenCl).front();
    FlakyDevice device(openDevice(facts), 50);
    Measurement result;
    measure(device, facts, {.kernels = {Kernel::Copy}, .elements = 10000, .iterations = 1000},
            {.measured = [&](const Measurement& each) { result = each; }});
    EXPECT_EQ(result.mismatch.value().index, 7777);
    EXPECT_EQ(result.mismatch.value().count, 2);
    EXPECT_EQ(result.iterations, 64);
}

TEST(Babel, BadRequestsNameTheirCause) {
    for (const auto& [flags, words] :
         std::vector<std::pair<Words, const char*>>{{{"-s", "0"}, "at least 1 element"},
                                                    {{"-s", "-5"}, "not an array size"},
                                                    {{"-s", "1e6"}, "not an array size"},
                                                    {{"-s", "99999999999999"}, "has room for"},
                                                    {{"-s", "999999999999999999"}, "No device has room"},
                                                    {{"-n", "1"}, "2 or more"},
                                                    {{"--duration", "0"}, "more than 0"},
                                                    {{"--duration", "1", "-n", "5"}, "either"},
                                                    {{"--only", "Triad,Quad"}, "'Quad' is not a kernel"},
                                                    {{"--device", "99"}, "'99' is not a device"},
                                                    {{"--group-size", "100"}, "power of two"},
                                                    {{"--csv", "--json"}, "only one"},
                                                    {{"--emulate"}, "HIP alone"},
                                                    {{"--config", "/no/such.conf"}, "no such file"}})
        EXPECT_TRUE(failsWith(runLanescope(onPocl(flags)), 2, words));
    EXPECT_TRUE(failsWith(runLanescope({"babel", "--api", "metal"}), 2, "not an API"));
    EXPECT_TRUE(failsWith(runLanescope({"babel", "--emulate", "-s", "99999999999999"}), 2, "has room for"));
}

TEST(Babel, RunsTheActionsOfAnRvsFile) {
    const ScratchFolder scratch;
    const std::string file = scratch.write("babel.conf", R"(actions:
- {name: other, module: gst}
- name: old
  device: all
  module: babel   # a comment
  count: 2
  num_iter: 3
  array_size: 4096
  subtest: 2
- {name: new, module: babel, device: all, num_iter: 2, array_size: 2048, test_type: 2, read: true, dot: true, mul: false, tb_size: 64, colour: red}
- {name: triad, module: babel, num_iter: 2, array_size: 2048, test_type: 3, mibibytes: true, o/p_csv: true}
)");
    const Json json = jsonOf(onPocl({"--config", file, "--device", "0"}));
    EXPECT_THAT(eachOf(json["runs"], "action"), ElementsAre("old", "old", "new", "triad"));
    EXPECT_THAT(eachOf(json["runs"], "precision"), ElementsAre("float", "float", "double", "float"));
    EXPECT_THAT(eachOf(json["runs"][0]["results"], "function"), ElementsAre("Copy", "Mul"));
    EXPECT_THAT(eachOf(json["runs"][2]["results"], "function"), ElementsAre("Read", "Dot"));
    EXPECT_THAT(json["warnings"].get<Words>(),
                AllOf(Contains(HasSubstr("'colour'")), Contains(HasSubstr("1 action of other modules"))));
    EXPECT_THAT(
        runLanescope(onPocl({"--config", file, "-s", "1000"})).out,
        HasSubstr("gpu_id,function,num_times,n_elements,sizeof,gibytes_per_sec,runtime\n0,Triad,2,1000,4,"));
    for (const auto& [text, words] : std::vector<std::pair<std::string, const char*>>{
             {"actions:\n- module: babel\n  num_iter: many\n", "line 3: 'num_iter' must be a whole number"},
             {"actions:\n- module: babel\n  test_type: 5\n", "from 1 to 4"},
             {"actions:\n- module: babel\n  copy: false\n", "No kernel is chosen"},
             {"actions:\n- module: babel\n  device: 4242\n", "GPU id 4242"},
             {"actions:\n- module: gst\n", "no action of the module babel"},
             {"actions: [", "Cannot use"},
             {"", "a list under 'actions'"},
             {std::string(100000, '['), "Cannot use"}})
        EXPECT_TRUE(failsWith(runLanescope(onPocl({"--config", scratch.write("bad.conf", text)})), 2, words));
}

TEST(Babel, AnRvsGpuIdIsFoundByItsPciAddress) {
    const ScratchFolder nodes;
    std::filesystem::create_directory(nodes / "2");
    nodes.write("2/gpu_id", "3254\n");
    nodes.write("2/properties", "simd_count 1216\nlocation_id 49408\ndomain 1\n");
    const std::vector<DeviceFacts> all{{.number = 0, .pciAddress = "0000:c1:00.0"},
                                       {.number = 1, .pciAddress = "0001:C1:00.0"}};
    EXPECT_EQ(devicesOf({.gpuIds = {3254}}, all, nodes.path()).at(0).number, 1);
    EXPECT_THROW(devicesOf({.gpuIds = {3254}, .deviceNumbers = {0}}, all, nodes.path()), Error);
}

}  // namespace
}  // namespace lanescope::test
