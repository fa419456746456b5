#include "capture/hip/devices.h"

#include <algorithm>
#include <array>

#include "capture/hip/hooks.h"
#include "capture/spool/guest.h"
#include "core/codeobject/hip_properties.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

constinit std::atomic<bool> described = false;

std::string versionText(int version) {
    return std::to_string(version / 10'000'000) + '.' + std::to_string(version / 100'000 % 100) + '.' +
           std::to_string(version % 100'000);
}

template <class Query>
std::string textFrom(Query query) {
    std::array<char, 256> text{};
    return query(text.data(), static_cast<int>(text.size() - 1)) == kSuccess ? text.data() : "";
}

spool::DeviceRecord describe(int device, const std::string& driver) {
    spool::DeviceRecord record{
        .ordinal = device,
        .name = textFrom([&](char* text, int size) { return real::hipDeviceGetName(text, size, device); }),
        .pciAddress =
            textFrom([&](char* text, int size) { return real::hipDeviceGetPCIBusId(text, size, device); }),
        .driverVersion = driver};
    // Its 16 bytes are the digits by which ROCR_VISIBLE_DEVICES names the device.
    const std::string uuid = textFrom([&](char* text, int) { return real::hipDeviceGetUuid(text, device); });
    if (!uuid.empty()) record.properties["uuid"] = "GPU-" + uuid;
    if (const std::string target = targetOf(device); !target.empty())
        record.properties[property::kArchitecture] = target;
    return record;
}

}  // namespace

int currentDevice() {
    return std::max(real::hipGetStreamDeviceId(nullptr), 0);
}

void describeDevices() {
    if (described.load(std::memory_order_relaxed) || described.exchange(true)) return;
    const OwnCalls own;
    int count = 0;
    int driver = 0;
    real::hipGetDeviceCount(&count);
    real::hipDriverGetVersion(&driver);
    using Property = spool::PropertyRecord;
    bool stored =
        spool::store(Property{Property::Kind::Version, "HIP runtime", versionText(runtimeVersion())}) &&
        spool::store(Property{Property::Kind::Version, "HIP driver", versionText(driver)});
    for (int device = 0; stored && device < count; ++device)
        stored = spool::store(describe(device, versionText(driver)));
    described = stored;
}

void forgetDevicesInChild() {
    described = false;
}

int runtimeVersion() {
    static const int version = [] {
        const OwnCalls own;
        int number = 0;
        real::hipRuntimeGetVersion(&number);
        return number;
    }();
    return version;
}

std::string targetOf(int device) {
    HipProperties properties{};
    const OwnCalls own;
    real::hipGetDeviceProperties(properties.data(), device);
    return targetIn(properties);
}

void DescribeDevices::after(Call&) {
    describeDevices();
}

}  // namespace lanescope::hip
