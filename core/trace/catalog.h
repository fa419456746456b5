#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/trace/call_stack.h"
#include "core/trace/capture_info.h"
#include "core/trace/launch.h"
#include "core/trace/program.h"
#include "core/trace/values.h"

namespace lanescope {

/// Stands for a name whose definition was in a damaged part of a file.
inline constexpr std::string_view kLostName = "(name lost)";

/// All that records refer to by id. Each list is indexed by its id, and starts with its Empty or None.
struct Catalog {
    CaptureInfo info;
    std::vector<std::string> strings{1};
    std::vector<Enumeration> enumerations{1};
    std::vector<Signature> signatures{1};
    std::vector<CodeObject> codeObjects{1};
    std::vector<Kernel> kernels{1};
    std::vector<Program> programs{1};
    std::vector<CallStack> stacks{1};
    std::vector<Track> tracks;
    std::map<std::string, Blob> sourceFiles;
};

}  // namespace lanescope
