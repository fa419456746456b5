#pragma once

// What the importers of RCCL's and NCCL's logs share.

#include "core/collectives/api_call.h"
#include "core/exchange/fields.h"

namespace lanescope::import {

/// Adds a field for each key that the call has.
void addFields(const collectives::ApiCall& call, Fields& into);

/// Removes and returns the first line, without its end and the blanks around it.
std::string_view takeLine(std::string_view& text);

}  // namespace lanescope::import
