#pragma once

// Each runtime is loaded in a process of its own, since two cannot always share one and any may crash.

#include <dlfcn.h>
#include <fmt/core.h>

#include <functional>
#include <optional>
#include <string>

namespace lanescope {

/// What `probe` returns in a child process; nothing if it crashed or hung.
std::optional<std::string> inChildProcess(const std::function<std::string()>& probe);

/// Calls a function that returns 0 on success. Gives what went wrong, or nothing.
template <typename... Arguments>
std::string callByName(void* library, const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library, name));
    if (!function) return fmt::format("it has no {}", name);
    const int status = function(arguments...);
    return status == 0 ? "" : fmt::format("{} returned error {}", name, status);
}

}  // namespace lanescope
