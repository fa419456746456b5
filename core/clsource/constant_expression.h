#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "core/clsource/tokens.h"

namespace lanescope::clsource {

/// Absent where it is not known.
using Constant = std::optional<std::int64_t>;

/// The value of an integer expression of C. What is not known may be left out of it, as in `0 && unknown`.
Constant evaluate(TokenView expression, const std::function<Constant(std::string_view name)>& valueOf);

}  // namespace lanescope::clsource
