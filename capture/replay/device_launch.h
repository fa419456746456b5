#pragma once

#include <memory>

#include "core/base/error.h"
#include "core/replay/replay.h"

namespace lanescope::replaying {

/// The device started the kernel, and it failed. The text follows "The kernel faulted: ".
class KernelFault : public Error {
public:
    using Error::Error;
};

/// A launch that is ready to run on a device. It borrows the SavedLaunch, and all of it throws Error.
class DeviceLaunch {
public:
    virtual ~DeviceLaunch() = default;

    /// Gives the memory its recorded input.
    virtual void restore() = 0;
    /// Returns the kernel's time in seconds, by the device's clock.
    virtual double run() = 0;
    /// With pointers as they were in the recording. False for a region that the device has no place for.
    virtual bool read(std::size_t region, std::uint64_t offset, std::span<std::byte> into) = 0;

    std::string deviceName;
    bool isRecompiled = false;
    /// Some memory could not have its recorded address.
    bool isRelocated = false;
    /// What the kernel may depend on and was not given, to follow "because".
    std::optional<std::string> missingInput;
};

std::unique_ptr<DeviceLaunch> prepareModuleLaunch(const SavedLaunch& saved, ByteView otherCode,
                                                  std::optional<std::uint64_t> device);
std::unique_ptr<DeviceLaunch> prepareOpenClLaunch(const SavedLaunch& saved,
                                                  std::optional<std::uint64_t> device);

/// The place of the device to use among these.
std::size_t chooseDevice(const SavedLaunch& saved, const std::vector<std::string>& names,
                         std::optional<std::uint64_t> wanted);

}  // namespace lanescope::replaying
