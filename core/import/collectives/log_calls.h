#pragma once

// What the importers of RCCL's and NCCL's logs share.

#include <functional>

#include "core/collectives/api_call.h"
#include "core/exchange/fields.h"
#include "core/import/input.h"

namespace lanescope::import {

/// Adds a field for each key that the call has.
void addFields(const collectives::ApiCall& call, Fields& into);

/// Visits each line, without its end and the blanks around it, and its number from 1. Throws Cancelled.
void forEachLine(const Input& input, const Progress& progress,
                 const std::function<void(std::string_view, std::uint64_t)>& visit);

}  // namespace lanescope::import
