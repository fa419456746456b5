#include <algorithm>

#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/json_output.h"
#include "capture/doctor/doctor.h"
#include "core/base/text_table.h"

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

Json toJson(const Diagnosis& diagnosis) {
    Json checks = Json::array();
    for (const Check& check : diagnosis.checks) {
        checks.push_back(
            {{"subject", check.subject}, {"result", toText(check.result)}, {"detail", check.detail}});
    }
    Json runtimes = Json::array();
    for (const HipRuntimeReport& runtime : diagnosis.hipRuntimes) {
        runtimes.push_back({{"path", runtime.path.string()},
                            {"exports", runtime.exports},
                            {"unwrapped", runtime.unwrapped}});
    }
    return {{"checks", checks}, {"hip_runtimes", runtimes}};
}

}  // namespace

int doctor(const DoctorOptions& options) {
    const Diagnosis diagnosis =
        diagnose(Installation::ofThisProgram(), {options.runtimes.begin(), options.runtimes.end()});
    if (options.json) {
        printJson(toJson(diagnosis));
    } else {
        TextTable table({{"Check"}, {"Result"}, {"Detail"}});
        for (const Check& check : diagnosis.checks)
            table.addRow({check.subject, toText(check.result), check.detail});
        print(table.render());
    }
    const bool broken = std::ranges::count(diagnosis.checks, Check::Result::Broken, &Check::result) > 0;
    return broken ? status::kFoundError : status::kFine;
}

}  // namespace lanescope::cli
