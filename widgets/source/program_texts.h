#pragma once

// The texts of an OpenCL program. The functions that read them may touch the disk, and throw Error.

#include <QString>
#include <optional>
#include <string>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope {

/// A source, a header or a build log.
struct ProgramPart {
    QString title;
    Blob text;
    bool isCode = true;
};

/// With the sources and headers of what was linked into it. Empty texts are left out.
std::vector<ProgramPart> partsOf(const Trace& trace, ProgramId id);

/// "Program 2", or "Program 2 (failed)".
QString programTitle(const Trace& trace, ProgramId id);

/// "Built from source for cpu-haswell".
QString describeBuild(const Program& program);

std::vector<std::string> readLines(const Trace& trace, Blob text);

struct KernelPlace {
    std::size_t part = 0;
    /// From 0.
    int line = 0;
};

/// Where a kernel is defined, or else first named, as it is where a macro defines it.
std::optional<KernelPlace> findKernel(const Trace& trace, const std::vector<ProgramPart>& parts,
                                      const std::string& name);

}  // namespace lanescope
