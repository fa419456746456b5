#pragma once

// The arguments that a kernel object holds, as Launch::arguments keeps them.
//
// OpenCL tells no parameter's size, so the layout comes from the values that are set. It soon stops changing,
// and from then on setting an argument is one copy.

#include <array>
#include <cstring>
#include <vector>

#include "core/trace/launch.h"

namespace lanescope::opencl::data {

class Arguments {
public:
    struct Slot {
        ParameterKind kind = ParameterKind::Unknown;
        std::uint32_t offset = 0;
        std::uint32_t size = 0;

        friend auto operator<=>(const Slot&, const Slot&) = default;
    };
    using Layout = std::vector<Slot>;

    Arguments() = default;
    /// All values start as zeros.
    explicit Arguments(Layout layout);

    /// As clSetKernelArg, once the driver has accepted it. True if the layout changed.
    bool set(std::size_t index, std::size_t size, const void* value);
    /// The same for clSetKernelArgSVMPointer.
    bool setPointer(std::size_t index, const void* pointer);
    /// The usual case of set(). False if this is another, and nothing was done.
    bool copyIn(std::size_t index, std::size_t size, const void* value) {
        if (index >= m_layout.size() || value == nullptr) return false;
        const Slot& slot = m_layout[index];
        if (size != slot.size || slot.kind == ParameterKind::Local) return false;
        // The usual sizes then take one instruction, and no call.
        std::byte* const place = data() + slot.offset;
        if (size == 4) {
            std::memcpy(place, value, 4);
        } else if (size == 8) {
            std::memcpy(place, value, 8);
        } else {
            std::memcpy(place, value, size);
        }
        return true;
    }

    const Layout& layout() const { return m_layout; }
    ByteView bytes() const { return std::as_bytes(std::span(m_lines)).first(m_size); }
    /// The sum of its arguments in local memory.
    std::uint32_t localBytes() const;

private:
    /// Threads that set the arguments of different kernels then write to different cache lines.
    struct alignas(64) Line {
        std::array<std::byte, 64> bytes{};
    };

    std::byte* data() { return reinterpret_cast<std::byte*>(m_lines.data()); }
    bool store(std::size_t index, ParameterKind kind, ByteView value);

    Layout m_layout;
    std::vector<Line> m_lines;
    std::size_t m_size = 0;
};

}  // namespace lanescope::opencl::data
