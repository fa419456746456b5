#pragma once

// Kernel and function names. These take any text, and return what they cannot parse as it is.

#include <string>
#include <string_view>

namespace lanescope {

/// "_Z5saxpyifPKfPf" gives "saxpy(int, float, float const*, float*)".
std::string demangle(std::string_view name);

/// A mangled or demangled name without its return type and parameters: "blas::scale<float>".
std::string functionName(std::string_view name);

/// For labels: functionName() without namespaces, and with long template arguments cut to "<…>".
std::string shortKernelName(std::string_view name);

/// Whether a user who types `query` means this function. Namespaces on the left, template arguments and
/// parameters may be left out.
bool namesFunction(std::string_view query, std::string_view name);

}  // namespace lanescope
