#pragma once

#include <gmock/gmock.h>

#include "core/trace/trace.h"
#include "tests/support/hip_runtime_test.h"
#include "tests/support/process.h"

namespace lanescope::test {

using Strings = std::vector<std::string>;

/// A capture, and how the run that made it went.
struct Recording {
    ProcessResult run;
    std::shared_ptr<const Trace> trace;

    /// The number that the program printed after this name.
    std::uint64_t reported(const std::string& name) const;
    /// By start, across all tracks or on one.
    std::vector<PlacedEvent> events(EventKind kind, std::optional<TrackId> track = {}) const;
    std::vector<PlacedEvent> calls(std::string_view wanted) const;
    /// The calls that the program's author wrote, without those that register its code.
    Strings callNames() const;
    std::string name(const Event& event) const { return std::string(trace->text(event.name)); }
    /// "name=value" for each of a call's values.
    Strings values(const PlacedEvent& call) const;
    /// "type name=value" for each argument of a launch, with pointers as "allocation+offset".
    Strings arguments(std::uint64_t launch) const;
    std::vector<TrackId> tracks(TrackKind kind) const;
    std::size_t untimed(EventKind kind) const;
};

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
