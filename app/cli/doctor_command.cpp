#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>

#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/json_output.h"
#include "app/cli/long_work.h"
#include "capture/launcher/preload.h"
#include "capture/selftest/self_test.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/base/tool.h"
#include "core/export/output_file.h"

namespace lanescope::cli {
namespace {

std::string toText(Check::Result result) {
    switch (result) {
    case Check::Result::Ok: return "ok";
    case Check::Result::Absent: return "absent";
    case Check::Result::Limited: return "limited";
    case Check::Result::Broken: break;
    }
    return "broken";
}

/// What was found, in both forms.
struct Findings {
    Json json;
    std::string text;
    bool isBroken = false;

    /// Adds them to the text, and returns them for the caller to place in the JSON.
    Json add(const std::vector<Check>& checks) {
        TextTable table({{"Check"}, {"Result"}, {"Detail"}});
        Json list = Json::array();
        for (const Check& check : checks) {
            table.addRow({check.subject, toText(check.result), check.detail});
            list.push_back(
                {{"subject", check.subject}, {"result", toText(check.result)}, {"detail", check.detail}});
            isBroken |= check.result == Check::Result::Broken;
        }
        text += table.render();
        return list;
    }
};

Findings examineMachine(const DoctorOptions& options) {
    const Diagnosis diagnosis =
        diagnose(Installation::ofThisProgram(), {options.runtimes.begin(), options.runtimes.end()});
    Findings findings;
    Json runtimes = Json::array();
    for (const HipRuntimeReport& runtime : diagnosis.hipRuntimes) {
        runtimes.push_back({{"path", runtime.path.string()},
                            {"exports", runtime.exports},
                            {"unwrapped", runtime.unwrapped}});
    }
    findings.json = {{"checks", findings.add(diagnosis.checks)}, {"hip_runtimes", runtimes}};
    return findings;
}

std::vector<selftest::Target> targetsOf(const DoctorOptions& options) {
    if (options.emulatedArchitecture) {
        requireEmulated(*options.emulatedArchitecture);
        return {{Api::Hip, 0, "emulated " + *options.emulatedArchitecture, options.emulatedArchitecture}};
    }
    std::vector<selftest::Target> targets = selftest::findTargets();
    if (targets.empty())
        throw Error("No HIP, CUDA or OpenCL device was found; add --emulate to test the emulated GPU.");
    return targets;
}

Findings selfTest(const DoctorOptions& options) {
    const std::string name = "lanescope-self-test";
    const std::string path = options.output.value_or(name + ".tar.gz");
    if (!path.ends_with(".tar.gz")) throw Error(fmt::format("'{}' must end in .tar.gz.", path));
    const std::vector<selftest::Target> targets = targetsOf(options);
    {
        // An output that cannot be written shows before the work.
        const exporting::OutputFile trial(path);
    }
    Findings findings = examineMachine(options);
    utsname system{};
    ::uname(&system);
    findings.json["version"] = LANESCOPE_VERSION;
    findings.json["linux"] = system.release;
    {
        const LongWork work("Testing");
        const TemporaryFolder scratch(name);
        const std::filesystem::path folder = scratch.path() / name;
        for (std::size_t i = 0; i < targets.size(); ++i) {
            const selftest::Target& target = targets[i];
            const Progress stage = work.progress().part(Progress::shareOf(i, targets.size()),
                                                        Progress::shareOf(i + 1, targets.size()));
            findings.text += fmt::format("\n{} device {} ({})\n", toText(target.api), target.device,
                                         printable(target.name));
            findings.json["self_test"].push_back(
                {{"device", labelOf(target)},
                 {"name", target.name},
                 {"checks", findings.add(test(target, Installation::ofThisProgram(), folder, stage))}});
        }
        for (const auto& [file, text] :
             {std::pair("result.txt", findings.text), {"result.json", jsonText(findings.json)}})
            writeFile(folder / file, std::as_bytes(std::span(text)));
        const ToolResult packing =
            runTool({"tar", "--owner=0", "--group=0", "-cf", "all.tar", name}, scratch.path());
        if (!packing.succeeded) throw Error("The result could not be packed: " + packing.output);
        exporting::OutputFile output(path);
        output.buffer() = asText(readFile(scratch.path() / "all.tar"));
        output.commit();
    }
    say(fmt::format("Wrote {}, to attach to a bug report.", path));
    return findings;
}

}  // namespace

int doctor(const DoctorOptions& options) {
    if (options.kernelsOf) {
        selftest::runKernelsOf(*options.kernelsOf);
        return status::kFine;
    }
    if (!options.testsItself && (options.output || options.emulatedArchitecture))
        throw Error("--output and --emulate go with --self-test.");
    const Findings findings = options.testsItself ? selfTest(options) : examineMachine(options);
    print(options.json ? jsonText(findings.json) : findings.text);
    return findings.isBroken ? status::kFoundError : status::kFine;
}

}  // namespace lanescope::cli
