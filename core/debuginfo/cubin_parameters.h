#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/codeobject/cubin.h"
#include "core/debuginfo/dwarf_reader.h"

namespace lanescope {

/// What the DWARF of a cubin that was built with -G says of its kernels' parameters. It borrows the file's
/// bytes. One thread at a time.
class CubinParameters {
public:
    explicit CubinParameters(const Cubin& cubin);

    /// One parameter for each of `sizes`, which are the driver's, or nothing if the kernel is not described.
    /// nvcc leaves out those that are __grid_constant__ and unused; they come back Opaque and nameless.
    std::optional<std::vector<Parameter>> find(std::string_view kernel,
                                               std::span<const std::uint32_t> sizes) const;

private:
    debuginfo::DwarfReader m_reader;
    std::map<std::string_view, std::uint64_t> m_functions;
};

}  // namespace lanescope
