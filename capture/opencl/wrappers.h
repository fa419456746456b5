#pragma once

// All that the generated wrappers use.

#include "capture/opencl/api.h"
// It needs the settings that api.h makes.
#include <CL/cl_icd.h>

#include "capture/guest/forward.h"
#include "capture/opencl/callbacks.h"
#include "capture/opencl/command_buffers.h"
#include "capture/opencl/data/hooks.h"
#include "capture/opencl/devices.h"
#include "capture/opencl/enqueue.h"
#include "capture/opencl/events.h"
#include "capture/opencl/extensions.h"
#include "capture/opencl/queues.h"
#include "opencl_functions.h"

namespace lanescope::opencl {

template <auto Wrapper>
class Entries;

/// A function for each route, which names the route and jumps to the wrapper.
template <class Result, class... Parameters, Result (*Wrapper)(Parameters...)>
class Entries<Wrapper> {
public:
    static void* of(Route route) {
        return choose(toNumber(route), std::make_index_sequence<kMaxRoutes - 1>());
    }

private:
    template <std::uint8_t Number>
    static Result enter(Parameters... arguments) {
        enteredBy = Route{Number};
        return Wrapper(arguments...);
    }

    template <std::size_t... Indices>
    static void* choose(std::size_t number, std::index_sequence<Indices...>) {
        Result (*entry)(Parameters...) = nullptr;
        ((entry = number == Indices + 1 ? enter<Indices + 1> : entry), ...);
        return reinterpret_cast<void*>(entry);
    }
};

}  // namespace lanescope::opencl
