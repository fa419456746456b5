#include "capture/babel/device.h"

#include <fmt/core.h>

namespace lanescope::babel {

std::vector<DeviceFacts> listDevices(Api api) {
    return api == Api::OpenCl ? listOpenClDevices() : listModuleDevices(api);
}

std::unique_ptr<Device> openDevice(const DeviceFacts& facts) {
    return facts.api == Api::OpenCl ? openOpenClDevice(facts) : openModuleDevice(facts);
}

std::uint64_t lastCacheOfAmd(std::string_view architecture) {
    // The largest of each family, in MiB.
    for (const auto& [family, size] : {std::pair("gfx908", 8),
                                       {"gfx90a", 8},
                                       {"gfx94", 256},
                                       {"gfx95", 256},
                                       {"gfx103", 128},
                                       {"gfx110", 96},
                                       {"gfx120", 64}}) {
        if (architecture.starts_with(family)) return static_cast<std::uint64_t>(size) << 20;
    }
    return 0;
}

std::string describe(const DeviceFacts& facts) {
    return fmt::format("{} device {} ({})", toText(facts.api), facts.number, facts.name);
}

}  // namespace lanescope::babel
