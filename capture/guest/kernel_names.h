#pragma once

// Finds the kernels that the user has named.

#include "capture/spool/layout.h"

namespace lanescope::guest {

/// The name itself if it is not mangled.
std::string demangled(const std::string& mangledName);

/// Whether there is any --code. It is cheap.
bool hasSubstitutes();

/// --code names a kernel by its symbol, or as in the source, with or without its namespaces, template
/// arguments and parameters. Null if none names this one.
const spool::Substitute* substituteFor(Api api, const std::string& mangledName);

/// Says in the capture what became of a kernel: with no `problem`, that it was replaced.
void reportSubstitute(const spool::Substitute& substitute, const std::string& mangledName,
                      const std::string& problem);

}  // namespace lanescope::guest
