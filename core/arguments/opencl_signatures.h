#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/clsource/tokens.h"
#include "core/trace/launch.h"

namespace lanescope {

/// The parameters of kernels as their source declares them, for a driver that did not describe them.
class OpenClSignatures {
public:
    /// Takes the kernels of one preprocessed program.
    void addKernels(clsource::TokenView tokens);

    /// As a driver would describe them, without their places. Null unless they are known for certain.
    const std::vector<KernelParameter>* find(const std::string& kernel) const;

private:
    std::map<std::string, std::optional<std::vector<KernelParameter>>> m_kernels;
};

}  // namespace lanescope
