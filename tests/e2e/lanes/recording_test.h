#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/lsc/open.h"
#include "tests/support/hip_runtime_test.h"
#include "tests/support/process.h"

namespace lanescope::test {

class RecordingTest : public HipRuntimeTest {
protected:
    /// Records a test program on the emulated GPU, and opens the capture.
    std::shared_ptr<const Trace> record(const std::string& name, const std::string& argument,
                                        const std::string& option = "--dump") {
        m_recording =
            runLanescope({"record", "--emulate", option, "-o", capture(), "--", program(name), argument});
        EXPECT_TRUE(std::filesystem::exists(capture())) << m_recording;
        return openTrace(capture());
    }

    std::string capture() const { return m_scratch / "capture.lsc"; }

    ProcessResult m_recording;
};

}  // namespace lanescope::test
