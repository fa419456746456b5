#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/lsc/open.h"
#include "tests/support/paths.h"
#include "tests/support/recording.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {

using Json = nlohmann::json;

/// Runs `lanescope` in a folder of its own.
class DataCommands {
protected:
    ProcessResult run(const Strings& words, const Strings& environment = {}) const {
        ProcessOptions options{environment, m_folder.path()};
        options.environment.push_back("POCL_CACHE_DIR=" + buildPath("tests/pocl-cache").string());
        return runLanescope(words, options);
    }

    Json json(Strings words, int status = 0) const {
        words.emplace_back("--json");
        const ProcessResult result = run(words);
        EXPECT_EQ(result.status, status) << result;
        return Json::parse(result.out);
    }

    /// A HIP program runs on the emulated GPU.
    Recording record(const Strings& command, Strings flags, const std::string& output = "run.lsc",
                     const Strings& environment = {}) const {
        flags.insert(flags.begin(), {"record", "-o", output});
        if (command[0].find("opencl_") == std::string::npos) flags.emplace_back("--emulate");
        flags.emplace_back("--");
        flags.insert(flags.end(), command.begin(), command.end());
        return {run(flags, environment), openTrace(m_folder / output)};
    }

    /// Through the real runtime: PoCL, or HIP's over the emulated GPU.
    Json replayOnDevice(Strings words, int status = 0) const {
        words.insert(words.begin(),
                     {"emulate", "--", buildPath("bin/lanescope"), "replay", "--on", "device"});
        return json(words, status);
    }

    ScratchFolder m_folder;
};

}  // namespace lanescope::test
