#include "capture/opencl/extensions.h"

#include <set>

#include "capture/guest/call.h"
#include "capture/guest/process.h"
#include "capture/opencl/devices.h"
#include "capture/opencl/query.h"
#include "capture/opencl/unknown_functions.h"
#include "opencl_functions.h"

namespace lanescope::opencl {
namespace {

/// Ends the symbol of a function's earlier form.
constexpr std::string_view kEarly = "_early";

/// The versions of the extension among the devices of the platform, or of all if it is null.
std::set<cl_version> versionsOf(std::string_view extension, cl_platform_id platform) {
    std::set<cl_version> versions;
    for (cl_platform_id next : platform ? std::vector{platform} : allPlatforms()) {
        for (cl_device_id device : devicesOf(next)) {
            for (const cl_name_version& it : queryList<cl_name_version>(real::clGetDeviceInfo, device,
                                                                        CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
                if (extension == it.name) versions.insert(it.version);
            }
        }
    }
    return versions;
}

/// Nothing if the function is unknown, or if it has two forms and the devices do not say which is theirs.
std::optional<std::uint16_t> formOf(std::string_view name, cl_platform_id platform) {
    const std::optional<std::uint16_t> early = kTable.find(std::string(name).append(kEarly));
    if (!early) return kTable.find(name);
    const bool isUpdate = name == "clUpdateMutableCommandsKHR";
    const std::set<cl_version> versions =
        versionsOf(isUpdate ? "cl_khr_command_buffer_mutable_dispatch" : "cl_khr_command_buffer", platform);
    const cl_version changedAt = isUpdate ? CL_MAKE_VERSION(0, 9, 2) : CL_MAKE_VERSION(0, 9, 5);
    if (versions.empty()) return std::nullopt;
    if (*versions.rbegin() < changedAt) return early;
    return *versions.begin() >= changedAt ? kTable.find(name) : std::nullopt;
}

void* wrapExtension(cl_platform_id platform, const char* name, void* address) {
    // Those of cl_khr_icd are for a loader, which may be part of the program.
    if (!address || !name || !guest::Call::current() || std::string_view(name).starts_with("clIcd"))
        return address;
    void* entry = address;
    guest::carefully([&] {
        const std::optional<std::uint16_t> index = formOf(name, platform);
        if (!index) {
            entry = wrapUnknown(name, address);
            return;
        }
        const Function function{*index};
        // A loader answers with its own exports, which our exports stand in for.
        if (dispatchSlotOf(function) && address == entryOf(Route::Exports, function)) return;
        const void* key =
            platform ? static_cast<const void*>(platform) : &runtimeAddresses[toNumber(currentRoute)];
        if (const std::optional<Route> route = routeFor(key, nullptr, currentRoute))
            entry = wrap(*route, function, address);
    });
    return entry;
}

}  // namespace

void* findExtension(const char* name) {
    return wrapExtension(nullptr, name, real::clGetExtensionFunctionAddress(name));
}

void* findPlatformExtension(cl_platform_id platform, const char* name) {
    return wrapExtension(platform, name, real::clGetExtensionFunctionAddressForPlatform(platform, name));
}

}  // namespace lanescope::opencl
