#pragma once

// The sections of the arguments view that tell of a launch.

#include "widgets/common/detail_tree.h"

namespace lanescope {

struct LaunchArguments;

Detail argumentsOf(const LaunchArguments& arguments);
/// In the words of the kernel's API, with what the kernel needs.
Detail geometryOf(const Launch& launch, const Kernel& kernel);
/// The call site, over the whole stack. Nothing unless the capture has it.
std::optional<Detail> callSiteOf(const CallStack& stack);

}  // namespace lanescope
