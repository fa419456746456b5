#pragma once

// CUDA's functions, as CUPTI's headers describe them: each has a callback id, and a structure of its
// arguments.

#include "capture/cuda/generator/declarations.h"
#include "capture/guest/generator/table.h"

namespace lanescope::cuda::generator {

struct Callback {
    bool inDriver = false;
    std::int64_t id = 0;
    /// Whether the table gives all the fields of SYMBOL_params.
    bool hasArguments = false;
};

struct Functions {
    /// A symbol is CUPTI's name for a function, such as "cudaMemcpy_ptds_v7000".
    guest::generator::Table table;
    /// By symbol.
    std::map<std::string, Callback> callbacks;
};

/// Throws std::runtime_error if these are not CUPTI's declarations.
Functions listFunctions(const Declarations& declarations);

}  // namespace lanescope::cuda::generator
