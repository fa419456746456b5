#pragma once

// Device code that a program had its driver build while it ran. Enumerators' numbers are stored in files.

#include <cstdint>
#include <string>
#include <vector>

#include "core/trace/ids.h"

namespace lanescope {

/// What a program was made from.
enum class ProgramOrigin : std::uint8_t { Unknown, Source, Binary, Intermediate, BuiltIn, Linked };

/// The last thing that was done to a program.
enum class BuildStep : std::uint8_t { None, Build, Compile, Link };

struct ProgramHeader {
    /// As the source includes it.
    std::string name;
    /// Where it was found. Empty for one that the program handed over itself.
    std::string path;
    Blob text;

    friend bool operator==(const ProgramHeader&, const ProgramHeader&) = default;
};

/// The outcome for one device.
struct ProgramBuild {
    /// As Track::number and Track::name of the device.
    std::int32_t device = 0;
    std::string deviceName;
    Blob log;
    Blob binary;

    friend bool operator==(const ProgramBuild&, const ProgramBuild&) = default;
};

/// One build of a program. Building it again makes another.
struct Program {
    TrackId process{};
    std::uint64_t handle = 0;
    ProgramOrigin origin = ProgramOrigin::Unknown;
    BuildStep step = BuildStep::None;
    /// The step's return code.
    std::int32_t status = 0;
    /// As the program gave them.
    std::string options;
    Blob source;
    /// Such as SPIR-V.
    Blob intermediate;
    std::vector<ProgramHeader> headers;
    /// What was linked.
    std::vector<ProgramId> inputs;
    std::vector<ProgramBuild> builds;
    /// Why something is missing, as a whole sentence.
    std::string problem;

    friend bool operator==(const Program&, const Program&) = default;
};

}  // namespace lanescope
