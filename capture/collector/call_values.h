#pragma once

// Reads a call's values out of its two records.

#include <vector>

#include "capture/spool/records.h"

namespace lanescope::collector {

struct CallBytes {
    /// What follows the CallEntryRecord, of which `argumentBytes` come before the texts.
    ByteView entry;
    std::size_t argumentBytes = 0;
    /// What follows the CallExitRecord, and its `outValues`.
    ByteView exit;
    unsigned presentOutValues = 0;
};

/// Replaces `values` with one for each layout. They borrow from `call`. One that lies outside it is absent.
void readValues(const std::vector<spool::ValueLayout>& layouts, const CallBytes& call,
                std::vector<Value>& values);

}  // namespace lanescope::collector
