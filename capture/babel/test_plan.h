#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "capture/babel/kernels.h"

namespace lanescope::babel {

/// What to run on a device. What is absent gets the value that suits the device.
struct TestPlan {
    /// Classic: each iteration runs every kernel. Isolated: a kernel runs many times before the next does.
    /// Sustained: the same, with no wait between them. WholeLoop: each is waited for, and only their sum
    /// counts.
    enum class Order : std::uint8_t { Classic, Isolated, Sustained, WholeLoop };
    /// Constant: BabelStream's values. Normal: random ones, which make the memory draw more power.
    enum class Data : std::uint8_t { Constant, Zero, Normal };

    /// In the order of Kernel.
    std::vector<Kernel> kernels{Kernel::Read, Kernel::Write, Kernel::Copy, Kernel::Mul,
                                Kernel::Add,  Kernel::Triad, Kernel::Dot};
    bool isFloat = false;
    std::optional<std::uint64_t> elements;
    std::optional<std::uint64_t> iterations;
    /// In place of the iterations.
    std::optional<std::chrono::nanoseconds> duration;
    /// Also runs arrays of half that size, a quarter and so on, the smallest first.
    bool sweeps = false;
    Order order = Order::Classic;
    Data data = Data::Constant;
    // As in Shape.
    std::optional<std::uint64_t> groupSize;
    std::optional<std::uint64_t> words;
    std::optional<std::uint64_t> chunks;
    std::optional<bool> streamsLoads;
    std::optional<bool> streamsStores;
};

/// Throws Error for what no device can run.
void requireValid(const TestPlan& plan);

/// From "all", "none", "read" or "write". Throws Error.
void setNontemporal(TestPlan& plan, std::string_view accesses);

}  // namespace lanescope::babel
