#pragma once

#include "core/buffers/first_difference.h"
#include "core/report/document.h"

namespace lanescope {

/// Its rows lead to the launch and the elements in `after`.
report::Section dataSection(const DataComparison& comparison, const Trace& after);

}  // namespace lanescope
