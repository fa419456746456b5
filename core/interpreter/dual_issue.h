#pragma once

#include "core/interpreter/op.h"

namespace lanescope::interpreter {

/// One Op for two that issue together: both read their sources before either writes. An observer is told of
/// each in turn.
Op pairUp(Op first, Op second);

}  // namespace lanescope::interpreter
