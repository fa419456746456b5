#pragma once

#include "core/arguments/layout.h"
#include "core/arguments/value_decoder.h"

namespace lanescope {

/// An OpenCL argument that is not passed by value: memory, a sampler or a queue. The slot lies within the
/// decoder's input.
ArgumentValue decodeOpenClObject(ValueDecoder& decoder, const KernelLayout::Slot& slot,
                                 const std::string& typeName);

}  // namespace lanescope
