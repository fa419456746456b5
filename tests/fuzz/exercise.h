#pragma once

#include <chrono>
#include <memory>

#include "core/base/error.h"

namespace lanescope {
class Trace;
}

namespace lanescope::fuzz {

/// For a kernel, which may loop for ever.
inline constexpr std::chrono::milliseconds kPatience{200};

/// False if the work was refused or cancelled.
template <typename Work>
bool attempt(const Work& work) {
    try {
        work();
        return true;
    } catch (const Error&) {
        return false;
    } catch (const Cancelled&) {
        return false;
    }
}

/// Asks of a trace what the views and the commands would.
void exercise(const std::shared_ptr<const Trace>& trace);

}  // namespace lanescope::fuzz
