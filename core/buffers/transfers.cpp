#include "core/buffers/transfers.h"

#include <algorithm>
#include <map>

#include "core/base/strings.h"

namespace lanescope {
namespace {

using Index = std::optional<std::size_t>;

/// Which of a function's parameters say what.
struct Meaning {
    bool matters = false;
    Index destination, destinationOffset, source, sourceOffset, size, kind, freed;
    std::uint64_t unit = 1;
    bool destinationOnDevice = false;
    bool sourceOnDevice = false;
};

Meaning meaningOf(std::string_view name, const Signature& signature) {
    const auto find = [&](std::initializer_list<std::string_view> names) -> Index {
        const auto found =
            std::ranges::find_if(signature.fields, [&](const Field& it) { return isOneOf(it.name, names); });
        return found == signature.fields.end() ? Index() : Index(found - signature.fields.begin());
    };
    Meaning meaning;
    if (containsAny(name,
                    {"GraphLaunch", "EnqueueCommandBuffer", "WriteValue", "BatchMemOp", "NativeKernel"}))
        return {.matters = true};
    if (containsAny(name, {"Node", "FreeArray", "clCommand"})) return meaning;
    if (containsAny(name,
                    {"hipFree", "cudaFree", "cuMemFree", "hipHostFree", "SVMFree", "ReleaseMemObject"})) {
        meaning.freed = find({"ptr", "dev_ptr", "devPtr", "dptr", "p", "svm_pointer", "memobj"});
        meaning.matters = meaning.freed.has_value();
        return meaning;
    }

    const bool isOpenCl = name.starts_with("clEnqueue");
    const bool reads = name.starts_with("clEnqueueRead");
    meaning.matters = containsAny(name, {"Memcpy", "Memset", "MemFill", "MemcpyINTEL"}) ||
                      (isOpenCl && containsAny(name, {"Read", "Write", "Copy", "Fill", "Map"}));
    if (!meaning.matters) return meaning;
    meaning.destination =
        find({"dst", "dest", "dstDevice", "dstHost", "dstArray", "devPtr", "dst_buffer", "dst_image",
              "dst_ptr", "svm_ptr", reads ? "ptr" : "buffer", reads ? "ptr" : "image"});
    if (contains(name, "ToSymbol")) meaning.destination = find({"symbol"});
    meaning.source =
        reads ? find({"buffer", "image"}) : find({"src", "srcDevice", "src_buffer", "src_image", "src_ptr"});
    const bool isOffsetOfSource = reads || contains(name, "FromSymbol");
    meaning.destinationOffset = isOffsetOfSource ? Index() : find({"dst_offset", "offset"});
    meaning.sourceOffset = find({isOffsetOfSource ? "offset" : "src_offset"});
    if (!containsAny(name, {"2D", "3D", "Rect", "Image", "Array", "Batch"}))
        meaning.size = find({"sizeBytes", "count", "ByteCount", "size", "N"});
    meaning.unit = contains(name, "MemsetD32") ? 4 : contains(name, "MemsetD16") ? 2 : 1;
    meaning.kind = find({"kind"});
    const bool takesHandles = isOpenCl && !contains(name, "SVM") && !contains(name, "INTEL");
    meaning.destinationOnDevice = takesHandles ? !reads : containsAny(name, {"toD", "Memset"});
    meaning.sourceOnDevice = takesHandles || contains(name, "Dto");
    return meaning;
}

MemoryTransfer transferOf(const Meaning& meaning, std::span<const Value> values) {
    // As hipMemcpyKind and cudaMemcpyKind number them.
    constexpr std::uint64_t kToDevice = 1;
    constexpr std::uint64_t kFromDevice = 2;
    constexpr std::uint64_t kWithinDevice = 3;
    const auto number = [&](Index index) {
        return index && *index < values.size() ? values[*index].bits : 0;
    };
    const std::uint64_t kind = number(meaning.kind);
    const auto size = meaning.size ? std::optional(number(meaning.size) * meaning.unit) : std::nullopt;
    return {.written = {number(meaning.destination), number(meaning.destinationOffset), size,
                        meaning.destinationOnDevice || kind == kToDevice || kind == kWithinDevice},
            .read = {number(meaning.source), number(meaning.sourceOffset), size,
                     meaning.sourceOnDevice || kind == kFromDevice || kind == kWithinDevice},
            .freed = {.address = number(meaning.freed), .isOnDevice = true},
            .writesUnknown = !meaning.destination && !meaning.freed};
}

/// clCreateBuffer and its kin fill the object that they return from `host_ptr`.
std::optional<MemoryTransfer> creationOf(const Signature& signature, std::span<const Value> values) {
    bool hasContents = false;
    std::uint64_t object = 0;
    for (std::size_t i = 0; i < std::min(values.size(), signature.fields.size()); ++i) {
        hasContents |= signature.fields[i].name == "host_ptr" && values[i].bits != 0;
        if (signature.fields[i].name == "return") object = values[i].bits;
    }
    if (!hasContents) return std::nullopt;
    return MemoryTransfer{.written = {.address = object}, .writesUnknown = object == 0};
}

}  // namespace

std::vector<MemoryTransfer> listTransfers(const Trace& trace, const std::stop_token& stop) {
    std::vector<MemoryTransfer> transfers;
    std::map<std::pair<StringId, SignatureId>, Meaning> meanings;
    const auto add = [&](const PlacedEvent& call, std::span<const Value> values) {
        if (call.kind != EventKind::Call) return;
        const std::string_view name = trace.text(call.name);
        const auto [known, isNew] = meanings.try_emplace({call.name, call.signature});
        if (isNew) known->second = meaningOf(name, trace.signature(call.signature));
        const bool creates = name.starts_with("clCreate");
        if (!known->second.matters && !creates) return;
        std::optional<MemoryTransfer> transfer =
            creates ? creationOf(trace.signature(call.signature), values) : transferOf(known->second, values);
        if (!transfer) return;
        // What it makes exists only once it has returned.
        transfer->time = creates ? call.end : call.start;
        transfer->call = call.id;
        transfer->process = processOf(trace, call.id.track);
        transfer->failed = call.has(EventFlags::Failed);
        transfers.push_back(*transfer);
    };
    for (std::uint32_t track = 0; track < trace.tracks().size(); ++track) {
        if (trace.holds(TrackId{track}, EventKind::Call))
            trace.forEachEventWithValues(TrackId{track}, {}, add, stop);
    }
    std::ranges::stable_sort(transfers, {}, &MemoryTransfer::time);
    return transfers;
}

}  // namespace lanescope
