#pragma once

#include <stdexcept>

namespace lanescope {

/// A failure that a user can act on. Its text is shown as it is: one sentence that names the cause and,
/// where there is one, the remedy.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Thrown out of long work whose std::stop_token was triggered.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "Cancelled."; }
};

}  // namespace lanescope
