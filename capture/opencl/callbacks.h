#pragma once

// A runtime may run a callback of the program's inside a call, where other calls are taken for its own. So
// each is given to it inside a callback of ours, which says whose they are.

#include <memory>

#include "capture/guest/call.h"
#include "capture/opencl/events.h"
#include "capture/opencl/routes.h"

namespace lanescope::opencl {

using guest::Call;

template <class Function>
struct Callback {
    Function function;
    void* data;
    Route route;
};

/// For a callback that is run once if the call succeeds, and otherwise never.
template <class Function>
struct WrapCallback {
    Function& function;
    void*& data;
    Callback<Function>* callback = nullptr;

    void before(Call&) {
        if (!function) return;
        data = callback = new Callback<Function>{function, data, currentRoute};
        function = &run;
    }
    void afterFailure(Call&) const { delete callback; }

private:
    static Callback<Function> take(void* wrapped) {
        return *std::unique_ptr<Callback<Function>>(static_cast<Callback<Function>*>(wrapped));
    }

    template <class Object>
    static void run(Object object, void* wrapped) {
        const Callback<Function> it = take(wrapped);
        const guest::ProgramCallback scope;
        it.function(object, it.data);
    }

    template <class Event>
    static void run(Event event, cl_int status, void* wrapped) {
        const Callback<Function> it = take(wrapped);
        // This may be how the program waits for its work.
        if (status <= CL_COMPLETE) collectBeforeCallback(event, it.route);
        const guest::ProgramCallback scope;
        it.function(event, status, it.data);
    }

    template <class Queue>
    static void run(Queue queue, cl_uint count, void** pointers, void* wrapped) {
        const Callback<Function> it = take(wrapped);
        const guest::ProgramCallback scope;
        it.function(queue, count, pointers, it.data);
    }
};

template <class Function>
WrapCallback(Function&, void*&) -> WrapCallback<Function>;

/// Drivers differ in whether they report a build that fails.
struct WrapBuildCallback {
    cl_program_callback& function;
    void*& data;

    void before(Call& call) const;
};

/// It also keeps from the program the errors of the recorder's own calls.
struct WrapErrorCallback {
    cl_error_callback& function;
    void*& data;

    void before(Call& call) const;
};

}  // namespace lanescope::opencl
