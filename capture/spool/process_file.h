#pragma once

// The process's own file in the spool, and what becomes of it in a fork.

#include <string>

#include "capture/spool/writer.h"

namespace lanescope::spool {

/// Call it once, before any record is stored.
void prepareProcessFile(const std::string& folder);

/// For a record that is to be stored. It makes the file if need be. If that fails, the record is counted as
/// dropped, and a later one tries again.
ProcessSpool* openProcessFile(const std::string& folder);

/// Null if there is none yet. So it is in a child that ran no fork handlers, as after vfork or clone.
ProcessSpool* existingProcessFile();

// The steps of a fork. Between the first and one of the others the thread's records are dropped, since it
// cannot tell whether its chunk is still mapped.
void beginFork();
void endForkInParent();
void endForkInChild();

}  // namespace lanescope::spool
