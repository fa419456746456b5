#include "capture/opencl/devices.h"

#include <array>
#include <cstdio>
#include <map>

#include "capture/guest/process.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl {
namespace {

// Of cl_nv_device_attribute_query, which the headers give only in part.
constexpr cl_device_info kNvidiaBus = 0x4008;
constexpr cl_device_info kNvidiaSlot = 0x4009;
constexpr cl_device_info kNvidiaDomain = 0x400A;

/// cl_device_topology_amd, as it is for PCIe.
struct AmdTopology {
    static constexpr cl_uint kPcie = 1;

    cl_uint type;
    std::array<cl_uchar, 17> unused;
    cl_uchar bus, device, function;
};

struct Registry {
    std::map<cl_device_id, Device*> devices;
    std::map<cl_device_id, std::int32_t> ordinals;
};

constinit Registry* currentRegistry = nullptr;

/// Hold registryMutex().
Registry& registry() {
    if (!currentRegistry) currentRegistry = new Registry;
    return *currentRegistry;
}

template <class Handle, class List>
std::vector<Handle> listAll(List list) {
    const guest::OwnCalls own;
    cl_uint count = 0;
    if (list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<Handle> handles(count);
    if (list(count, handles.data(), nullptr) != CL_SUCCESS) return {};
    return handles;
}

std::optional<cl_device_pci_bus_info_khr> pciPlaceOf(cl_device_id device) {
    const std::string extensions = queryText(real::clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
    const auto number = [&](cl_device_info name) {
        return query<cl_uint>(real::clGetDeviceInfo, device, name);
    };
    if (has("cl_khr_pci_bus_info"))
        return query<cl_device_pci_bus_info_khr>(real::clGetDeviceInfo, device, CL_DEVICE_PCI_BUS_INFO_KHR);
    if (has("cl_nv_device_attribute_query")) {
        const std::optional<cl_uint> bus = number(kNvidiaBus);
        const std::optional<cl_uint> slot = number(kNvidiaSlot);
        if (bus && slot) return {{number(kNvidiaDomain).value_or(0), *bus, *slot >> 3, *slot & 7}};
    }
    if (has("cl_amd_device_attribute_query")) {
        const auto place = query<AmdTopology>(real::clGetDeviceInfo, device, CL_DEVICE_TOPOLOGY_AMD);
        if (place && place->type == AmdTopology::kPcie)
            return {{0, place->bus, place->device, place->function}};
    }
    return std::nullopt;
}

std::string pciAddressOf(cl_device_id device) {
    const std::optional<cl_device_pci_bus_info_khr> place = pciPlaceOf(device);
    if (!place) return {};
    std::array<char, 40> text{};
    std::snprintf(text.data(), text.size(), "%04x:%02x:%02x.%x", place->pci_domain, place->pci_bus,
                  place->pci_device, place->pci_function);
    return text.data();
}

/// Asks no other platform for its devices, since that would start a driver that the program may not want.
std::int32_t ordinalOf(cl_device_id device, const std::vector<cl_device_id>& siblings) {
    const std::lock_guard lock(guest::registryMutex());
    auto& ordinals = registry().ordinals;
    const auto number = [&](cl_device_id it) {
        return ordinals.try_emplace(it, static_cast<std::int32_t>(ordinals.size())).first->second;
    };
    for (cl_device_id sibling : siblings) number(sibling);
    return number(device);
}

template <class Handle>
std::string positionOf(Handle handle, const std::vector<Handle>& all) {
    const auto found = std::ranges::find(all, handle);
    return found == all.end() ? "none" : std::to_string(found - all.begin());
}

spool::DeviceRecord describe(cl_device_id device) {
    const auto text = [&](cl_device_info name) { return queryText(real::clGetDeviceInfo, device, name); };
    cl_platform_id platform =
        query<cl_platform_id>(real::clGetDeviceInfo, device, CL_DEVICE_PLATFORM).value_or(nullptr);
    const std::string platformName = queryText(real::clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    spool::store(spool::PropertyRecord{spool::PropertyRecord::Kind::Version, platformName,
                                       queryText(real::clGetPlatformInfo, platform, CL_PLATFORM_VERSION)});
    const std::vector<cl_device_id> siblings = devicesOf(platform);
    std::array<char, 20> handle{};
    std::snprintf(handle.data(), handle.size(), "%p", static_cast<void*>(device));
    return {.api = Api::OpenCl,
            .ordinal = ordinalOf(device, siblings),
            .name = text(CL_DEVICE_NAME),
            .pciAddress = pciAddressOf(device),
            .driverVersion = text(CL_DRIVER_VERSION),
            .properties = {{"platform", platformName},
                           {"platform number", positionOf(platform, allPlatforms())},
                           {"number in platform", positionOf(device, siblings)},
                           {"vendor", text(CL_DEVICE_VENDOR)},
                           {"version", text(CL_DEVICE_VERSION)},
                           {property::kHandle, handle.data()}}};
}

}  // namespace

std::vector<cl_platform_id> allPlatforms() {
    return listAll<cl_platform_id>(real::clGetPlatformIDs);
}

std::vector<cl_device_id> devicesOf(cl_platform_id platform) {
    return listAll<cl_device_id>([&](cl_uint room, cl_device_id* devices, cl_uint* count) {
        return real::clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, devices, count);
    });
}

Device& deviceOf(cl_device_id handle) {
    {
        const std::lock_guard lock(guest::registryMutex());
        if (Device* known = registry().devices[handle]) return *known;
    }
    guest::whenForked([] { currentRegistry = nullptr; });
    const spool::DeviceRecord record = describe(handle);
    spool::store(record);
    const std::lock_guard lock(guest::registryMutex());
    Device*& device = registry().devices[handle];
    if (!device) device = new Device{.ordinal = record.ordinal, .name = record.name};
    return *device;
}

void ListDevices::after(guest::Call&) const {
    for (cl_device_id device : devicesOf(platform)) deviceOf(device);
}

}  // namespace lanescope::opencl
