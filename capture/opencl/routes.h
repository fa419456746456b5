#pragma once

// A function has one wrapper, but a program can reach it in several ways at once: through our exports,
// through a loader that has us as a layer, through a library that it opened, or by an address that a platform
// gave. A route is one such way. It has its own entries, which lead to the wrappers, and its own table of
// where they call on to. A call that passes two of them, such as an export and then the layer, is recorded by
// the first.

#include <atomic>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "capture/guest/function_table.h"
#include "capture/opencl/api.h"

namespace lanescope::opencl {

enum class Function : std::uint16_t;
enum class Route : std::uint8_t { Exports };

inline constexpr std::size_t kMaxFunctions = 256;
inline constexpr std::size_t kMaxRoutes = 8;

/// Set by an entry, for the wrapper that it jumps to.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Route enteredBy;
/// That of the program's call. The recorder's own calls take it too.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Route currentRoute;

class RouteScope {
public:
    explicit RouteScope(Route route) : m_outer(std::exchange(currentRoute, route)) {}
    ~RouteScope() { currentRoute = m_outer; }
    RouteScope(const RouteScope&) = delete;
    RouteScope& operator=(const RouteScope&) = delete;

private:
    Route m_outer;
};

/// The route for `key`, made at the first request. Functions that nobody gives it are looked up in `library`,
/// or else taken from `parent`. Nothing if all routes are taken.
std::optional<Route> routeFor(const void* key, void* library, std::optional<Route> parent);

/// What to hand out in place of `address`: the route's entry, unless that already leads elsewhere.
void* wrap(Route route, Function function, void* address);

/// Where the route calls on to; null if the function is nowhere.
void* resolve(Route route, Function function);

// These two are generated.
void* entryOf(Route route, Function function);
std::optional<std::size_t> dispatchSlotOf(Function function);

/// Stands in for a function that the runtime lacks.
template <class Result, class... Parameters>
Result missingFunction(Parameters...) {
    if constexpr (std::is_integral_v<Result>) return CL_INVALID_OPERATION;
    return Result();
}

extern std::atomic<void*> runtimeAddresses[kMaxRoutes][kMaxFunctions];

/// The last parameter gives only its type.
template <class Result, class... Parameters>
auto runtimeFunction(Route route, Function function, Result (*)(Parameters...)) -> Result (*)(Parameters...) {
    void* address = runtimeAddresses[toNumber(route)][toNumber(function)].load(std::memory_order_acquire);
    if (!address) [[unlikely]] {
        address = resolve(route, function);
        if (!address) return missingFunction<Result, Parameters...>;
    }
    return reinterpret_cast<Result (*)(Parameters...)>(address);
}

}  // namespace lanescope::opencl
