#pragma once

// Fifty launches of the five kernels of stages.cl, with at most one planted fault. `Api` does the calls.

#include <string>
#include <vector>

#include "tests/support/scenario.h"

enum class Stage { Shift, Rotate, Root, Pass, Count };

/// The number that a stage is given for its fault, as in stages.cl.
inline int faultOf(const std::string& name, int launch) {
    struct Planted {
        const char* name;
        int launch;
    };
    static const Planted kFaults[] = {{"none", 0},           {"nan", 32},        {"overrun", 33},
                                      {"lds-overrun", 31},   {"lds-race", 31},   {"global-race", 33},
                                      {"lds-unwritten", 31}, {"divergence", 34}, {"drift", 30}};
    for (int i = 0; i < 9; ++i) {
        if (name == kFaults[i].name && launch == kFaults[i].launch) return i;
    }
    return 0;
}

template <class Api>
void runPipeline(Api& api, const std::string& fault) {
    constexpr int kCount = 250;
    std::vector<float> values(kCount);
    for (int i = 0; i < kCount; ++i) values[i] = static_cast<float>(i + 1);
    const std::vector<int> zeros(4);
    // It moves the others to new addresses.
    const auto spare = api.allocate(fault == "moved" ? 3 << 20 : 4 * kCount);
    auto in = api.allocate(4 * kCount);
    auto out = api.allocate(4 * kCount);
    const auto bins = api.allocate(16);
    api.write(in, values.data(), 4 * kCount);
    api.write(bins, zeros.data(), 16);

    for (int launch = 0; launch < 50; ++launch) {
        const auto stage = static_cast<Stage>(launch % 5);
        if (launch == 30 && fault == "failed-call") api.fail(in);
        if (launch == 30 && fault == "other-input") api.write(in, values.data(), 4);
        if (launch == 30 && fault == "use-after-free") {
            api.launchWithFreed(out, kCount);
        } else {
            api.launch(stage, launch == 30 && fault == "unwritten" ? spare : in,
                       stage == Stage::Count ? bins : out, kCount, faultOf(fault, launch));
        }
        if (stage != Stage::Count) std::swap(in, out);
    }
    api.read(in, values.data(), 4 * kCount);
    std::printf("%g\n", values[0]);
    for (const auto& memory : {spare, in, out}) api.release(memory);
    if (fault != "leak") api.release(bins);
}
