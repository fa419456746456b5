#include "capture/doctor/doctor.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "capture/collector/collector.h"
#include "capture/doctor/hip_runtimes.h"
#include "capture/doctor/kernel_driver.h"
#include "capture/doctor/trial_recordings.h"
#include "capture/launcher/preload.h"
#include "capture/launcher/program_path.h"
#include "core/base/text.h"
#include "core/isa/target.h"

namespace lanescope {
namespace {

namespace fs = std::filesystem;
using Result = Check::Result;

Check checkPart(std::string subject, const fs::path& path) {
    if (fs::exists(path)) return {std::move(subject), Result::Ok, path};
    return {std::move(subject), Result::Broken,
            fmt::format("{} is missing; build Lanescope again, or copy its whole folder.", path.string())};
}

Check checkWindow(const Installation& installation) {
    if (fs::exists(installation.window())) return {"Window", Result::Ok, installation.window()};
    return {"Window", Result::Absent,
            "This is a capture-only installation; open its captures on another machine."};
}

Check checkGpu() {
    const std::vector<std::string> gpus = amdGpuArchitectures();
    if (gpus.empty())
        return {"AMD GPU", Result::Absent, "None was found; run programs with 'lanescope record --emulate'."};
    const std::string list = fmt::format("{}", fmt::join(gpus, ", "));
    if (::access("/dev/kfd", R_OK | W_OK) != 0) {
        return {"AMD GPU", Result::Broken,
                list +
                    ", but /dev/kfd is closed to you; join the 'render' group, or pass the device to the "
                    "container."};
    }
    if (std::ranges::none_of(gpus, [](const std::string& gpu) { return isa::familyOf(gpu).has_value(); })) {
        return {"AMD GPU", Result::Limited,
                fmt::format("{}: recording applies, but lanes and replay need code for {}.", list,
                            isa::kInterpretedProcessors)};
    }
    return {"AMD GPU", Result::Ok, list};
}

Check checkCompiler() {
    try {
        const std::string searchPath = Environment::ofThisProcess().get("PATH") + ":/opt/rocm/bin";
        return {"HIP compiler", Result::Ok, findProgram("hipcc", searchPath)};
    } catch (const StartError&) {
        return {"HIP compiler", Result::Absent, "To build HIP programs, install ROCm or Debian's hipcc."};
    }
}

Check checkSpoolFolder() {
    try {
        const TemporaryFolder probe("lanescope-doctor");
        return {"Spool folder", Result::Ok,
                fmt::format("{}, with {} free", probe.path().parent_path().string(),
                            formatBytes(fs::space(probe.path()).available))};
    } catch (const Error& error) {
        return {"Spool folder", Result::Broken, error.what()};
    }
}

HipRuntimeReport reportOn(const fs::path& runtime) {
    const std::vector<std::string> exports = hipExports(runtime);
    HipRuntimeReport report{runtime, exports.size()};
    std::ranges::set_difference(exports, wrappedHipSymbols(), std::back_inserter(report.unwrapped));
    return report;
}

Check checkCoverage(const HipRuntimeReport& runtime) {
    if (runtime.unwrapped.empty()) {
        return {"HIP runtime", Result::Ok,
                fmt::format("{}: all {} exports are wrapped", runtime.path.string(), runtime.exports)};
    }
    return {
        "HIP runtime", Result::Limited,
        fmt::format("{}: {} of {} exports are not wrapped, so calls to them work but are not recorded: {}",
                    runtime.path.string(), runtime.unwrapped.size(), runtime.exports,
                    fmt::join(runtime.unwrapped, ", "))};
}

Check checkEmulation(const fs::path& runtime, const Installation& installation) {
    const std::string name = runtime.filename();
    if (const auto failure = tryOnEmulator(runtime, installation.emulator())) {
        return {
            "Emulation", Result::Broken,
            fmt::format("{} does not run on the emulated GPU ({}); HIP 5.2.3 and 6.3.3 do.", name, *failure)};
    }
    return {"Emulation", Result::Ok,
            fmt::format("{} filled memory on the emulated {}", name, kDefaultEmulatedArchitecture)};
}

}  // namespace

Diagnosis diagnose(const Installation& installation, std::vector<fs::path> hipRuntimes) {
    Diagnosis diagnosis;
    std::vector<Check>& checks = diagnosis.checks;
    checks = {checkPart("HIP recorder", installation.recorder()),
              checkPart("Emulated GPU", installation.emulator()),
              checkWindow(installation),
              checkSpoolFolder(),
              checkGpu(),
              checkCompiler()};

    if (hipRuntimes.empty()) hipRuntimes = installedHipRuntimes();
    if (hipRuntimes.empty()) {
        checks.push_back(
            {"HIP runtime", Result::Absent,
             "None was found; install ROCm or Debian's libamdhip64-5, or name one with --runtime."});
    }
    for (const fs::path& runtime : hipRuntimes) {
        checks.push_back(checkCoverage(diagnosis.hipRuntimes.emplace_back(reportOn(runtime))));
        if (fs::exists(installation.emulator())) checks.push_back(checkEmulation(runtime, installation));
    }
    if (fs::exists(installation.recorder())) {
        checks.push_back(checkOpenCl(installation));
        checks.push_back(checkCuda(installation));
    }
    return diagnosis;
}

}  // namespace lanescope
