#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "core/codeobject/metadata.h"
#include "core/interpreter/dispatch.h"

namespace lanescope::test {

/// A kernel argument of up to eight bytes.
struct Argument {
    Argument(std::uint64_t value) : bits(value) {}
    template <class T>
    Argument(std::vector<T>& array)
        : bits(reinterpret_cast<std::uintptr_t>(array.data())), size(array.size() * sizeof(T)) {}

    std::uint64_t bits;
    /// Of the array that it points to, which the kernel then uses in place.
    std::uint64_t size = 0;
};

/// The least of a runtime: one loaded code object, and launches of its kernels.
class TestDevice {
public:
    /// Loads a file by its whole path, or else build/tests/code/NAME.co.
    explicit TestDevice(const std::filesystem::path& name);

    /// Maps the arrays among the arguments, in place of those of the launch before. `grid` is in work-items.
    interpreter::DispatchSettings prepare(std::string_view kernel, Dim3 grid, Dim3 groupSize,
                                          const std::vector<Argument>& arguments);

    const interpreter::AddressMap& memory() const { return m_memory; }

    /// The name of the function that holds a device address.
    std::string_view functionAt(std::uint64_t address) const;

private:
    void mapForLaunch(interpreter::Region region);
    std::uint64_t mapConstants(Bytes bytes, std::string label);

    Bytes m_file;
    ElfFile m_elf;
    CodeObjectMetadata m_metadata;
    Bytes m_image;
    interpreter::AddressMap m_memory;
    std::vector<std::uint64_t> m_launchRegions;
};

}  // namespace lanescope::test
