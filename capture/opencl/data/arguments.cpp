#include "capture/opencl/data/arguments.h"

#include <algorithm>

#include "capture/guest/handle.h"
#include "capture/opencl/data/samplers.h"
#include "capture/spool/codec.h"
#include "capture/spool/layout.h"

namespace lanescope::opencl::data {
namespace {

using guest::valueAt;
using spool::bytesOf;

/// Far above any device's limit on all arguments together, though a driver need not check that here.
constexpr std::size_t kMaxValueSize = 32U << 10;

}  // namespace

Arguments::Arguments(Layout layout) : m_layout(std::move(layout)) {
    for (Slot& slot : m_layout) {
        slot.offset = static_cast<std::uint32_t>(spool::padded(m_size));
        m_size = slot.offset + slot.size;
    }
    m_lines.resize(m_size / sizeof(Line) + 1);
}

bool Arguments::set(std::size_t index, std::size_t size, const void* value) {
    using enum ParameterKind;
    if (index >= m_layout.size()) return false;
    const Slot& slot = m_layout[index];
    const bool isHandleSized = size == sizeof(void*);
    if (value == nullptr) {
        // Where the driver describes no parameter, one that has had a value is not in local memory.
        const bool isLocal =
            slot.kind == Local || (slot.kind == Unknown && (slot.size == 0 || !isHandleSized));
        return isLocal ? store(index, Local, bytesOf(std::uint64_t{size})) : setPointer(index, nullptr);
    }
    if (isHandleSized && (slot.kind == Sampler || (slot.kind == Unknown && isSampler(valueAt<void*>(value)))))
        return store(index, Sampler,
                     bytesOf(describeSampler(static_cast<cl_sampler>(valueAt<void*>(value)))));
    // What looked like 8 bytes of local memory was a null buffer.
    const ParameterKind kind = slot.kind == Local ? Global : slot.kind;
    return store(index, kind, {static_cast<const std::byte*>(value), std::min(size, kMaxValueSize)});
}

bool Arguments::setPointer(std::size_t index, const void* pointer) {
    using enum ParameterKind;
    if (index >= m_layout.size()) return false;
    const ParameterKind kind = m_layout[index].kind;
    return store(index, kind == Unknown || kind == Local ? Global : kind, bytesOf(pointer));
}

bool Arguments::store(std::size_t index, ParameterKind kind, ByteView value) {
    const bool changes = m_layout[index].kind != kind || m_layout[index].size != value.size();
    if (changes) {
        Layout layout = m_layout;
        layout[index] = {.kind = kind, .size = static_cast<std::uint32_t>(value.size())};
        Arguments moved(std::move(layout));
        for (std::size_t i = 0; i < m_layout.size(); ++i) {
            if (i != index)
                std::memcpy(moved.data() + moved.m_layout[i].offset, data() + m_layout[i].offset,
                            m_layout[i].size);
        }
        *this = std::move(moved);
    }
    std::ranges::copy(value, data() + m_layout[index].offset);
    return changes;
}

std::uint32_t Arguments::localBytes() const {
    constexpr std::uint64_t kMost = UINT32_MAX;
    std::uint64_t total = 0;
    for (const Slot& slot : m_layout) {
        if (slot.kind == ParameterKind::Local && slot.size != 0)
            total += std::min(valueAt<std::uint64_t>(&bytes()[slot.offset]), kMost);
    }
    return static_cast<std::uint32_t>(std::min(total, kMost));
}

}  // namespace lanescope::opencl::data
