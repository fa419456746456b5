// Field numbers are those of docs/format.md.

#include "core/lsc/table_records.h"

#include <algorithm>

#include "core/lsc/wire.h"

namespace lanescope::lsc {
namespace {

/// Bounds the memory of one decoded record.
constexpr std::size_t kMaxListItems = 64 * kKiB;

Time storable(Time time) {
    return std::clamp(time, kMinTime + 1, kMaxTime - 1);
}

std::string encodeDim3(Dim3 size) {
    return MessageWriter().number(1, size.x).number(2, size.y).number(3, size.z).take();
}

Dim3 decodeDim3(std::string_view message) {
    Dim3 size;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) size.x = field.number32();
        if (field.tag() == 2) size.y = field.number32();
        if (field.tag() == 3) size.z = field.number32();
    }
    return size;
}

std::string encodeMemory(const Allocation& memory) {
    MessageWriter message;
    message.number(1, memory.address).number(2, memory.size).number(3, toNumber(memory.kind));
    return message.number(4, memory.ordinal).data(5, memory.name).take();
}

Allocation decodeMemory(std::string_view message) {
    Allocation memory;
    for (MessageReader field(message); field.next();) {
        switch (field.tag()) {
        case 1: memory.address = field.number(); break;
        case 2: memory.size = field.number(); break;
        case 3: memory.kind = knownOrDefault(field.number(), MemoryKind::Global); break;
        case 4: memory.ordinal = field.number(); break;
        case 5: memory.name = field.data(); break;
        default: break;
        }
    }
    return memory;
}

std::string encodeRegion(const DumpRegion& region) {
    MessageWriter message;
    message.data(1, encodeMemory(region.allocation)).data(2, encodeBlob(region.before));
    if (region.after) message.item(3, encodeBlob(*region.after));
    return message.take();
}

DumpRegion decodeRegion(std::string_view message) {
    DumpRegion region;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) region.allocation = decodeMemory(field.data());
        if (field.tag() == 2) region.before = decodeBlob(field.data());
        if (field.tag() == 3) region.after = decodeBlob(field.data());
    }
    return region;
}

}  // namespace

std::string encodeBlob(Blob blob) {
    return MessageWriter().number(1, blob.number).number(2, blob.size).take();
}

Blob decodeBlob(std::string_view message) {
    Blob blob;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) blob.number = field.number();
        if (field.tag() == 2) blob.size = field.number();
    }
    return blob;
}

TableRecord encodeLaunch(const Launch& launch, StringId name) {
    MessageWriter message;
    message.number(1, toNumber(launch.stream))
        .data(2, encodeDim3(launch.grid))
        .data(3, encodeDim3(launch.block));
    if (launch.workItems) message.item(4, encodeDim3(*launch.workItems));
    message.number(5, launch.dynamicLds).number(6, launch.cooperative ? 1 : 0);

    MessageWriter arguments;
    arguments.data(7, asText(launch.arguments)).data(8, launch.argumentsMissing);
    for (const Allocation& memory : launch.allocations) arguments.item(9, encodeMemory(memory));
    if (launch.allocations.size() > kMaxListItems ||
        message.bytes().size() + arguments.bytes().size() > kMaxRecordBytes) {
        arguments = {};
        arguments.data(8, "Its arguments are too large to store.");
    }

    const Time time = storable(launch.callTime);
    // The kernel takes the signature's place, so that a block keeps the launches of one kernel together.
    return {{.start = time,
             .end = time,
             .correlation = launch.correlation,
             .name = name,
             .signature = SignatureId{toNumber(launch.kernel)},
             .part = launch.part},
            message.take().append(arguments.bytes())};
}

Launch decodeLaunch(const Event& event, std::string_view message) {
    Launch launch{event.start, event.correlation, event.part, KernelId{toNumber(event.signature)}};
    for (MessageReader field(message); field.next();) {
        switch (field.tag()) {
        case 1: launch.stream = TrackId{field.number32()}; break;
        case 2: launch.grid = decodeDim3(field.data()); break;
        case 3: launch.block = decodeDim3(field.data()); break;
        case 4: launch.workItems = decodeDim3(field.data()); break;
        case 5: launch.dynamicLds = field.number32(); break;
        case 6: launch.cooperative = field.number() != 0; break;
        case 7: {
            const ByteView bytes = asBytes(field.data());
            launch.arguments.assign(bytes.begin(), bytes.end());
            break;
        }
        case 8: launch.argumentsMissing = field.data(); break;
        case 9: launch.allocations.push_back(decodeMemory(field.data())); break;
        default: break;
        }
        require(launch.allocations.size() <= kMaxListItems);
    }
    return launch;
}

TableRecord encodeAllocation(const AllocationLifetime& lifetime) {
    const Time start = storable(lifetime.allocated);
    MessageWriter message;
    message.data(1, encodeMemory(lifetime.allocation)).number(2, toNumber(lifetime.process));
    message.number(3, lifetime.freed ? 1 : 0);
    return {{.start = start, .end = std::max(start, storable(lifetime.freed.value_or(start)))},
            message.take()};
}

AllocationLifetime decodeAllocation(const Event& event, std::string_view message) {
    AllocationLifetime lifetime{.allocated = event.start};
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) lifetime.allocation = decodeMemory(field.data());
        if (field.tag() == 2) lifetime.process = TrackId{field.number32()};
        if (field.tag() == 3 && field.number() != 0) lifetime.freed = event.end;
    }
    return lifetime;
}

TableRecord encodeDump(const Dump& dump) {
    MessageWriter message;
    for (const DumpRegion& region : dump.regions) message.item(1, encodeRegion(region));
    message.data(2, dump.skipped);
    if (dump.regions.size() > kMaxListItems || message.bytes().size() > kMaxRecordBytes) {
        message = {};
        message.data(2, "It reaches more allocations than a capture can list for one launch.");
    }
    return {{.correlation = dump.correlation, .part = dump.part}, message.take()};
}

Dump decodeDump(const Event& event, std::string_view message) {
    Dump dump{event.correlation, event.part};
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) dump.regions.push_back(decodeRegion(field.data()));
        if (field.tag() == 2) dump.skipped = field.data();
        require(dump.regions.size() <= kMaxListItems);
    }
    return dump;
}

}  // namespace lanescope::lsc
