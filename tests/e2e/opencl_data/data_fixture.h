#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/lsc/open.h"
#include "tests/support/paths.h"
#include "tests/support/recording.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {

using Json = nlohmann::json;

/// Runs the scenarios of one program in programs/, on PoCL or else on $TEST_PLATFORM.
class OpenClDataTest : public testing::Test {
protected:
    explicit OpenClDataTest(const std::string& program) : m_program(buildPath("tests/programs/" + program)) {}

    static bool isPocl() { return std::getenv("TEST_PLATFORM") == nullptr; }

    void useOtherDriver() {
        m_options.environment.push_back("OPENCL_LAYERS=" +
                                        buildPath("tests/programs/libopencl_other_driver.so").string());
    }

    ProcessResult runAlone(const std::string& scenario, const std::string& parameter = "") const {
        return runProcess({m_program, scenario, parameter}, m_options);
    }

    Recording record(const std::string& scenario, Strings flags = {}, int status = 0) const {
        flags.insert(flags.begin(), {"record", "-o", "run.lsc"});
        flags.insert(flags.end(), {"--", m_program, scenario});
        Recording recording{runLanescope(flags, m_options), openTrace(m_folder / "run.lsc")};
        EXPECT_EQ(recording.run.status, status) << recording.run;
        return recording;
    }

    /// Runs a command on the capture.
    ProcessResult read(const std::string& command, Strings flags = {}) const {
        flags.insert(flags.begin(), {command, "run.lsc"});
        return runLanescope(flags, m_options);
    }

    Json readJson(const std::string& command, Strings flags = {}) const {
        flags.emplace_back("--json");
        const ProcessResult result = read(command, flags);
        EXPECT_EQ(result.status, 0) << result;
        return Json::parse(result.out);
    }

    /// One key of each object.
    static Json column(const Json& objects, const char* key) {
        Json values = Json::array();
        for (const Json& object : objects) values.push_back(object.at(key));
        return values;
    }

    Json argumentsOf(int launch) const {
        return readJson("args", {"--launch", std::to_string(launch)})["args"];
    }

    std::string m_program;
    ScratchFolder m_folder;
    ProcessOptions m_options{{"POCL_CACHE_DIR=" + buildPath("tests/pocl-cache").string()}, m_folder.path()};
};

}  // namespace lanescope::test
