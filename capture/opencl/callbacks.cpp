// The program's unwinder may pass through the callbacks, so this file is compiled without exceptions.

#include "capture/opencl/callbacks.h"

#include <set>

#include "capture/guest/process.h"

namespace lanescope::opencl {
namespace {

/// Nothing tells when the runtime is done with these, so they are kept for good, and equal ones are shared.
template <class Function>
struct Lasting {
    Function function;
    void* data;

    static void* keep(Function function, void* data) {
        const std::lock_guard lock(guest::registryMutex());
        return const_cast<Lasting*>(&*guest::immortal<std::set<Lasting>>().insert({function, data}).first);
    }

    bool operator<(const Lasting& other) const {
        return data != other.data ? std::less()(data, other.data) : std::less()(function, other.function);
    }
};

}  // namespace

void WrapBuildCallback::before(Call&) const {
    if (!function) return;
    data = Lasting<cl_program_callback>::keep(function, data);
    function = [](cl_program program, void* wrapped) {
        const auto& it = *static_cast<Lasting<cl_program_callback>*>(wrapped);
        const guest::ProgramCallback scope;
        it.function(program, it.data);
    };
}

void WrapErrorCallback::before(Call&) const {
    if (!function) return;
    data = Lasting<cl_error_callback>::keep(function, data);
    function = [](const char* text, const void* details, size_t size, void* wrapped) {
        if (guest::OwnCalls::active()) return;
        const auto& it = *static_cast<Lasting<cl_error_callback>*>(wrapped);
        const guest::ProgramCallback scope;
        it.function(text, details, size, it.data);
    };
}

}  // namespace lanescope::opencl
