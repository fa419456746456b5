#pragma once

#include <gmock/gmock.h>

#include "tests/support/hip_runtime_test.h"
#include "tests/support/recording.h"

namespace lanescope::test {

class RecorderTest : public HipRuntimeTest {
protected:
    /// Records `command` on the emulated GPU, and throws unless it ends with `status`.
    Recording record(const Strings& command, const Strings& flags = {}, const Strings& environment = {},
                     int status = 0) const;
    ProcessResult run(const Strings& command, const Strings& flags = {}, Strings environment = {}) const;

    std::filesystem::path output() const { return m_scratch / "out.lsc"; }
    /// The spool is made in it.
    const std::filesystem::path& temporaryFolder() const { return m_temporary.path(); }
    static std::string runtimeLibrary();
    static std::string moduleFile();
    static bool runtimeHas(const char* symbol);

private:
    ScratchFolder m_temporary;
};

}  // namespace lanescope::test
