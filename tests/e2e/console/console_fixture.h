#pragma once

// Records our own HIP programs on the emulated GPU, and types at `lanescope lanes` as a user would.

#include <gmock/gmock.h>

#include <sstream>
#include <string>
#include <vector>

#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {

inline constexpr std::string_view kPrompt = "(lanes) ";
inline constexpr std::string_view kErrorMark = "! ";

/// Code is loaded at another address in each run.
inline std::string withoutAddresses(std::string text) {
    constexpr std::size_t kAddressDigits = 12;
    for (std::size_t at = text.find("0x"); at != std::string::npos; at = text.find("0x", at + 1)) {
        const std::size_t first = text.find_first_not_of('0', at + 2);
        const std::size_t end = text.find_first_not_of("0123456789abcdef", first);
        if (end - first == kAddressDigits) text.replace(at, end - at, "ADDRESS");
    }
    return text;
}

class ConsoleTest : public testing::Test {
protected:
    void record(const std::string& program, const std::string& argument = "") {
        const ProcessResult recorded = runLanescope({"record", "--emulate", "--dump", "-o", m_capture, "--",
                                                     buildPath("tests/programs/system") / program, argument});
        ASSERT_THAT(recorded.err, testing::HasSubstr("dumped")) << recorded;
    }

    /// Launch 0 is diverge, on two work-groups of 69; launch 1 is reverse, on one of 128.
    void recordSourceKernels() { record("console_source"); }
    void recordMachineKernel(const std::string& kernel) { record("console_machine", kernel); }

    ProcessResult lanes(const std::vector<std::string>& commands, const ProcessOptions& options = {}) const {
        std::vector<std::string> arguments{"lanes", m_capture, "--launch", std::to_string(m_launch)};
        for (const std::string& command : commands) arguments.insert(arguments.end(), {"-ex", command});
        ProcessResult result = runLanescope(arguments, options);
        result.out = withoutAddresses(result.out);
        result.err = withoutAddresses(result.err);
        return result;
    }

    /// After its first line end, `transcript` has commands after kPrompt, the whole of standard error after
    /// kErrorMark, and the whole of standard output.
    void expectSession(int status, const std::string& transcript) const {
        std::vector<std::string> commands;
        std::string out;
        std::string err;
        std::istringstream lines(transcript.substr(1));
        for (std::string line; std::getline(lines, line);) {
            if (line.starts_with(kPrompt)) {
                commands.push_back(line.substr(kPrompt.size()));
            } else if (line.starts_with(kErrorMark)) {
                err += line.substr(kErrorMark.size()) + '\n';
            } else {
                out += line + '\n';
            }
        }
        const ProcessResult result = lanes(commands);
        EXPECT_EQ(result.out, out);
        EXPECT_EQ(result.err, err);
        EXPECT_EQ(result.status, status);
    }

    ScratchFolder m_scratch;
    std::string m_capture = m_scratch / "run.lsc";
    int m_launch = 0;
};

}  // namespace lanescope::test
