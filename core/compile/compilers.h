#pragma once

// Turns kernels' source into code, with the compilers that the machine has. All of it throws Error, with the
// compiler's own words, and Cancelled.

#include <span>
#include <stop_token>

#include "core/base/bytes.h"
#include "core/compile/opencl_folder.h"
#include "core/trace/capture_info.h"

namespace lanescope {

struct OpenClTarget {
    std::string architecture = "gfx90a";
    /// 0 for the architecture's usual one.
    unsigned waveSize = 0;
    /// An optimiser removes the very faults that a check looks for.
    bool optimises = true;
    /// AMD's compiler allows for 256 work-items in a work-group unless it is told otherwise.
    bool hasLargeGroups = false;
};

/// A code object with debug information. The last few are remembered.
Bytes compileOpenClForAmd(std::span<const OpenClUnit> units, const OpenClTarget& target,
                          const std::stop_token& stop = {});

/// Whether it is no text, or is PTX, which CUDA's driver takes as it is.
bool isCompiled(ByteView code);

/// By its contents or, for source, its name. Nothing if neither tells.
std::optional<Api> apiOfCode(const std::filesystem::path& file, ByteView code);

struct CodeRequest {
    Api api = Api::Hip;
    /// Such as "gfx90a" or "sm_90". Empty for that of this machine's GPU.
    std::string architecture;
    /// More words for the compiler.
    std::vector<std::string> options;
};

/// What a file of code gives the API's runtime: HIP and CUDA source compiled, and anything else as it is.
Bytes loadCode(const std::filesystem::path& file, const CodeRequest& request,
               const std::stop_token& stop = {});

}  // namespace lanescope
