#pragma once

// Runs the test on one device. Each launch is timed on the host's clock, with the wait for it.
//
// The iterations come in rounds. Each starts from fresh arrays, so that no value fades to zero in a long run,
// and ends in a check of every element. The host checks the last round itself.

#include <functional>

#include "capture/babel/validation.h"

namespace lanescope::babel {

/// In seconds, without the first iteration unless the whole loop is timed.
struct KernelTimes {
    Kernel kernel = Kernel::Copy;
    /// What one launch moves.
    std::uint64_t bytes = 0;
    std::uint64_t count = 0;
    double total = 0;
    double min = 0;
    double max = 0;

    void add(double seconds, std::uint64_t launches = 1);
    double mean() const { return total / static_cast<double>(count); }
    /// In bytes a second, of the fastest launch.
    double rate() const { return static_cast<double>(bytes) / min; }
};

/// The mean bandwidth of a kernel over a moment of the run.
struct RateSample {
    Kernel kernel = Kernel::Copy;
    /// When that moment ended, in seconds from the first iteration.
    double time = 0;
    double rate = 0;
};

struct Measurement {
    DeviceFacts device;
    Shape shape;
    std::uint64_t elements = 0;
    std::uint64_t iterations = 0;
    std::vector<KernelTimes> kernels;
    /// The runtime's own copy from one array to another, timed in the same way. Absent after a mismatch.
    std::optional<KernelTimes> runtimeCopy;
    /// For a run of a given duration.
    std::vector<RateSample> samples;
    /// It ends the run.
    std::optional<Mismatch> mismatch;

    std::uint64_t arrayBytes() const { return elements * shape.elementSize(); }
    bool fitsInCache() const { return arrayBytes() <= device.cache; }
};

struct MeasurementListener {
    /// The kernels are compiled and the memory is there. It may wait for other devices.
    std::function<void()> ready;
    std::function<void(const RateSample&)> sampled;
    std::function<void(const Measurement&)> measured;
    /// Ends the test early, with what there is.
    std::function<bool()> shouldStop = [] { return false; };
};

/// Tells of one measurement for each size. Throws Error.
void measure(Device& device, const DeviceFacts& facts, const TestPlan& plan,
             const MeasurementListener& listener);

}  // namespace lanescope::babel
