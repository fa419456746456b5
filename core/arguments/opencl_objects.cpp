#include "core/arguments/opencl_objects.h"

#include <fmt/core.h>

#include <array>

#include "core/base/text.h"

namespace lanescope {
namespace {

using Role = ArgumentValue::Role;

constexpr std::uint32_t kHandleSize = 8;

/// Three numbers of 32 bits follow a sampler's handle.
std::string describeSampler(const ValueDecoder& decoder, const KernelLayout::Slot& slot) {
    if (slot.size < kHandleSize + 12) return "sampler";
    const auto setting = [&](std::uint64_t index) {
        return decoder.readBits((slot.offset + kHandleSize + 4 * index) * 8, 32);
    };
    constexpr std::array kAddressing{"none", "clamp to edge", "clamp", "repeat", "mirrored repeat"};
    const std::uint64_t addressing = setting(1) - 0x1130;
    return fmt::format("sampler: {} coordinates, addressing {}, {} filter",
                       setting(0) != 0 ? "normalised" : "unnormalised",
                       addressing < kAddressing.size() ? kAddressing[addressing] : "unknown",
                       setting(2) == 0x1141 ? "linear" : "nearest");
}

void describeLocal(ArgumentValue& value, std::uint64_t bytes) {
    // Where the driver does not describe the parameter, the two are set by the very same call.
    if (value.type.empty() && bytes == kHandleSize) {
        value.text = "a null buffer, or 8 B of local memory";
        return;
    }
    value.kind = ArgumentValue::Kind::Scalar;
    value.role = Role::Local;
    value.scalar = bytes;
    value.text = formatBytes(bytes) + " of local memory";
}

}  // namespace

ArgumentValue decodeOpenClObject(ValueDecoder& decoder, const KernelLayout::Slot& slot,
                                 const std::string& typeName) {
    const auto offset = static_cast<std::uint32_t>(slot.offset);
    if (slot.size < kHandleSize) return decoder.decode({Type::Kind::Opaque, typeName}, offset, slot.size);
    const std::uint64_t word = decoder.readBits(slot.offset * 8, 64);
    ArgumentValue value{.type = typeName, .offset = offset, .size = kHandleSize};
    if (slot.isNull) {
        const std::array<std::byte, kHandleSize> zeros{};
        value = ValueDecoder(zeros, {}).decode({Type::Kind::Pointer, typeName}, 0, kHandleSize);
        value.offset = offset;
    } else if (slot.kind == ParameterKind::Local) {
        describeLocal(value, word);
    } else if (slot.kind == ParameterKind::Sampler || slot.kind == ParameterKind::Queue) {
        const bool isSampler = slot.kind == ParameterKind::Sampler;
        value.kind = ArgumentValue::Kind::Scalar;
        value.role = isSampler ? Role::Sampler : Role::Queue;
        value.scalar = fmt::format("{:#x}", word);
        value.text = fmt::format("{:#x} ({})", word, isSampler ? describeSampler(decoder, slot) : "queue");
    } else {
        value = decoder.decode({Type::Kind::Pointer, typeName}, offset, kHandleSize);
        if (value.role != Role::Pointer) return value;
        if (slot.kind == ParameterKind::Image || slot.kind == ParameterKind::Pipe)
            value.role = slot.kind == ParameterKind::Image ? Role::Image : Role::Pipe;
    }
    return value;
}

}  // namespace lanescope
