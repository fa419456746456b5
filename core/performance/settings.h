#pragma once

#include "core/performance/comparison.h"

namespace lanescope {

/// What could make one run faster than another: its command, machine, devices, versions and variables. Where
/// processes or devices differ, each value is listed once.
Properties listSettings(const Trace& trace);

/// By name.
std::vector<SettingChange> compareSettings(const Trace& before, const Trace& after);

}  // namespace lanescope
