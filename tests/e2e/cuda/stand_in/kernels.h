#pragma once

// The kernels of tests/device/programs/kernels.cu that the driver program launches, for the host.

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace stand_in {

struct Variables {
    std::array<int, 4> factors{1, 1, 1, 1};
    /// The driver leaves room between variables.
    alignas(256) int runs = 0;
    alignas(256) int hidden = 7;
};

struct Kernel {
    struct Slot {
        std::size_t offset = 0;
        std::size_t size = 0;
    };

    std::string name;
    std::vector<Slot> slots;
    std::function<void(Variables& variables, void** arguments)> run;
};

const std::vector<Kernel>& allKernels();

}  // namespace stand_in
