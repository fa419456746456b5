#include "capture/cuda/roles.h"

#include <algorithm>

namespace lanescope::cuda {

Role roleOf(std::string_view name) {
    name.remove_prefix(name.starts_with("cuda") ? 4 : 2);
    const auto startsWith = [&](std::initializer_list<std::string_view> prefixes) {
        return std::ranges::any_of(prefixes,
                                   [&](std::string_view prefix) { return name.starts_with(prefix); });
    };
    const bool launches = startsWith({"Launch", "GraphLaunch"}) && name != "LaunchHostFunc";
    const bool transfers = startsWith({"Memcpy", "Memset"});

    Role role;
    role.submitsWork = launches || transfers;
    role.polls = name == "StreamQuery" || name == "EventQuery";
    role.waits = name.ends_with("Synchronize") || (name.starts_with("Memcpy") && !name.ends_with("Async"));
    role.destroysContext =
        startsWith({"DeviceReset", "CtxDestroy", "DevicePrimaryCtxReset", "DevicePrimaryCtxRelease"}) ||
        name == "ThreadExit";
    role.startsRecording = name == "ProfilerStart";
    role.stopsRecording = name == "ProfilerStop";
    if (launches) {
        role.gate = guest::Gate::Launches;
    } else if (transfers || role.destroysContext ||
               startsWith({"Free", "MemFree", "MemUnmap", "HostUnregister", "MemHostUnregister",
                           "IpcCloseMemHandle", "ModuleUnload", "LibraryUnload", "StreamBeginCapture",
                           "StreamEndCapture"})) {
        role.gate = guest::Gate::TouchesMemory;
    }
    return role;
}

}  // namespace lanescope::cuda
