#include "capture/cuda/devices.h"

#include <array>

#include "capture/cuda/driver.h"
#include "capture/cuda/versions.h"
#include "capture/spool/guest.h"

namespace lanescope::cuda {
namespace {

template <class Query>
std::string textOf(Query query, CUdevice device) {
    std::array<char, 256> text{};
    return query(text.data(), static_cast<int>(text.size() - 1), device) == CUDA_SUCCESS ? text.data() : "";
}

int attributeOf(CUdevice_attribute attribute, CUdevice device) {
    int value = 0;
    LANESCOPE_CU(cuDeviceGetAttribute)(&value, attribute, device);
    return value;
}

spool::DeviceRecord describe(int ordinal, CUdevice device) {
    spool::DeviceRecord record{.api = Api::Cuda,
                               .ordinal = ordinal,
                               .name = textOf(LANESCOPE_CU(cuDeviceGetName), device),
                               .pciAddress = textOf(LANESCOPE_CU(cuDeviceGetPCIBusId), device),
                               .driverVersion = driverRelease()};
    // Linux writes its digits in lower case.
    for (char& digit : record.pciAddress) {
        if (digit >= 'A' && digit <= 'F') digit = static_cast<char>(digit - 'A' + 'a');
    }
    if (const int major = attributeOf(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device); major > 0) {
        const int minor = attributeOf(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
        record.properties[property::kArchitecture] = "sm_" + std::to_string(major * 10 + minor);
    }
    return record;
}

}  // namespace

bool describeDevices() {
    const OwnWork own;
    int count = 0;
    if (LANESCOPE_CU(cuDeviceGetCount)(&count) != CUDA_SUCCESS) return false;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        CUdevice device = 0;
        if (LANESCOPE_CU(cuDeviceGet)(&device, ordinal) == CUDA_SUCCESS)
            spool::store(describe(ordinal, device));
    }
    return true;
}

}  // namespace lanescope::cuda
