// The words for the model's enumerations and values.

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/base/text.h"
#include "core/trace/call_stack.h"
#include "core/trace/capture_info.h"
#include "core/trace/job_properties.h"
#include "core/trace/launch.h"
#include "core/trace/values.h"

namespace lanescope {
namespace {

std::string formatEnum(std::int64_t value, const Enumeration& names) {
    const auto found = std::ranges::find(names.enumerators, value, &Enumerator::value);
    return found != names.enumerators.end() ? found->name : std::to_string(value);
}

std::string formatFlags(std::uint64_t bits, const Enumeration& names) {
    const auto whole =
        std::ranges::find(names.enumerators, static_cast<std::int64_t>(bits), &Enumerator::value);
    if (whole != names.enumerators.end()) return whole->name;
    if (bits == 0) return "0";

    std::string text;
    const auto append = [&](const std::string& part) { text += text.empty() ? part : " | " + part; };
    for (const Enumerator& flag : names.enumerators) {
        const auto mask = static_cast<std::uint64_t>(flag.value);
        if (mask == 0 || (bits & mask) != mask) continue;
        append(flag.name);
        bits &= ~mask;
    }
    if (bits != 0) append(fmt::format("{:#x}", bits));
    return text;
}

std::string formatNumber(std::uint64_t bits, ValueKind kind, const Enumeration& names) {
    switch (kind) {
    case ValueKind::Signed: return std::to_string(static_cast<std::int64_t>(bits));
    case ValueKind::Real: return fmt::format("{}", std::bit_cast<double>(bits));
    case ValueKind::Bool: return bits != 0 ? "true" : "false";
    case ValueKind::Pointer: return fmt::format("{:#x}", bits);
    case ValueKind::Enum: return formatEnum(static_cast<std::int64_t>(bits), names);
    case ValueKind::Flags: return formatFlags(bits, names);
    default: return std::to_string(bits);
    }
}

std::string formatList(ByteView bytes, ValueKind elementKind) {
    std::string text = "[";
    for (std::uint64_t element = 0; !bytes.empty(); bytes = bytes.subspan(sizeof element)) {
        std::memcpy(&element, bytes.data(), sizeof element);
        if (text.size() > 1) text += ", ";
        text += formatNumber(element, elementKind, {});
    }
    return text + "]";
}

std::string formatData(ByteView bytes, ValueKind kind) {
    if (bytes.size() % sizeof(std::uint64_t) == 0) {
        if (kind == ValueKind::UnsignedList) return formatList(bytes, ValueKind::Unsigned);
        if (kind == ValueKind::PointerList) return formatList(bytes, ValueKind::Pointer);
    }
    if (kind == ValueKind::Text) return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    if (Dim3 size; kind == ValueKind::Dim3 && bytes.size() == sizeof size) {
        std::memcpy(&size, bytes.data(), sizeof size);
        return formatDim3(size);
    }
    constexpr std::size_t kShown = 64;
    std::string text;
    for (const std::byte byte : bytes.first(std::min(bytes.size(), kShown)))
        text += fmt::format("{}{:02x}", text.empty() ? "" : " ", std::to_integer<int>(byte));
    return bytes.size() > kShown ? text + " …" : text;
}

}  // namespace

std::string formatValue(const Value& value, ValueKind kind, const Enumeration& names) {
    switch (value.form) {
    case Value::Form::Number: return formatNumber(value.bits, kind, names);
    case Value::Form::Data: return formatData(value.bytes, kind);
    default: return {};
    }
}

std::string_view toText(EventKind kind) {
    switch (kind) {
    case EventKind::Call: return "call";
    case EventKind::Kernel: return "kernel";
    case EventKind::Copy: return "copy";
    case EventKind::Fill: return "fill";
    case EventKind::Marker: return "marker";
    case EventKind::Command: return "command";
    case EventKind::Pause: return "pause";
    case EventKind::Operator: return "operator";
    case EventKind::Sample: return "sample";
    default: return "other";
    }
}

std::string_view toText(CopyDirection direction) {
    switch (direction) {
    case CopyDirection::HostToDevice: return "host to device";
    case CopyDirection::DeviceToHost: return "device to host";
    case CopyDirection::DeviceToDevice: return "device to device";
    case CopyDirection::HostToHost: return "host to host";
    default: return {};
    }
}

std::string_view toText(TimingSource source) {
    switch (source) {
    case TimingSource::Activity: return "activity";
    case TimingSource::Events: return "events";
    case TimingSource::Off: return "off";
    case TimingSource::Mixed: return "mixed";
    default: return "unknown";
    }
}

std::string_view toText(MemoryKind kind) {
    switch (kind) {
    case MemoryKind::Device: return "device";
    case MemoryKind::Host: return "host";
    case MemoryKind::Managed: return "managed";
    case MemoryKind::Global: return "global";
    case MemoryKind::Svm: return "svm";
    case MemoryKind::Buffer: return "buffer";
    case MemoryKind::SubBuffer: return "sub-buffer";
    case MemoryKind::Image: return "image";
    case MemoryKind::Pipe: return "pipe";
    case MemoryKind::Array: return "array";
    case MemoryKind::Physical: return "physical";
    default: return "unknown";
    }
}

std::string_view toText(Api api) {
    switch (api) {
    case Api::OpenCl: return "OpenCL";
    case Api::Cuda: return "CUDA";
    default: return "HIP";
    }
}

std::string toText(const HostFrame& frame) {
    std::string text = frame.file.empty() ? fmt::format("{}+{:#x}", frame.module, frame.offset)
                                          : fmt::format("{}:{}", frame.file, frame.line);
    if (!frame.function.empty()) text += fmt::format(" ({})", frame.function);
    return text;
}

std::string toText(Ending ending) {
    switch (ending.kind) {
    case Ending::Kind::Exit: return fmt::format("exit {}", ending.code);
    case Ending::Kind::Signal: return fmt::format("signal {}", ending.code);
    default: return "unknown";
    }
}

namespace {

std::string ownTitle(const Track& track) {
    if (const auto title = track.properties.find(property::kTitle); title != track.properties.end())
        return title->second;
    const bool named = !track.name.empty();
    switch (track.kind) {
    case TrackKind::Process:
        return named ? fmt::format("{} (process {})", track.name, track.number)
                     : fmt::format("Process {}", track.number);
    case TrackKind::Thread:
        return named ? fmt::format("{} (thread {})", track.name, track.number)
                     : fmt::format("Thread {}", track.number);
    case TrackKind::Device: return fmt::format("Device {}{}{}", track.number, named ? ": " : "", track.name);
    case TrackKind::Stream: return fmt::format("Stream {}{}{}", track.number, named ? ": " : "", track.name);
    case TrackKind::Markers:
        return named && track.name != kDefaultMarkerDomain ? "Markers: " + track.name : "Markers";
    default: return named ? track.name : "Unknown track";
    }
}

}  // namespace

std::string trackTitle(const Track& track) {
    std::string title = ownTitle(track);
    const auto file = track.properties.find(property::kFile);
    const bool namesFile = file != track.properties.end() && file->second != title;
    if (track.parent || (!namesFile && !track.properties.contains(property::kWorldSize))) return title;
    if (const auto rank = track.properties.find(property::kRank); rank != track.properties.end())
        title = fmt::format("Rank {}: {}", rank->second, title);
    return namesFile ? fmt::format("{} in {}", title, file->second) : title;
}

}  // namespace lanescope
