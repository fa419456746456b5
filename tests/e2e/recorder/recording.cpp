#include "tests/e2e/recorder/recording.h"

#include "core/lsc/open.h"

namespace lanescope::test {

ProcessResult RecorderTest::run(const Strings& command, const Strings& flags, Strings environment) const {
    Strings arguments{"record", "--emulate", "-o", output()};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    arguments.emplace_back("--");
    arguments.insert(arguments.end(), command.begin(), command.end());
    environment.push_back("TMPDIR=" + temporaryFolder().string());
    return runLanescope(arguments, {.environment = environment});
}

Recording RecorderTest::record(const Strings& command, const Strings& flags, const Strings& environment,
                               int status) const {
    const ProcessResult result = run(command, flags, environment);
    if (result.status != status) throw std::runtime_error(testing::PrintToString(result));
    return {result, openTrace(output())};
}

std::string RecorderTest::runtimeLibrary() {
    return GetParam() == "system" ? SYSTEM_RUNTIME : ROCM6_RUNTIME;
}

std::string RecorderTest::moduleFile() {
    return buildPath("tests/code/recorder_module.co");
}

bool RecorderTest::runtimeHas(const char* symbol) {
    return runProcess({"grep", "-qaF", symbol, runtimeLibrary()}).status == 0;
}

}  // namespace lanescope::test
