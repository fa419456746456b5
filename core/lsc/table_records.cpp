// Field numbers are those of docs/format.md.

#include "core/lsc/table_records.h"

#include <algorithm>

#include "core/lsc/wire.h"

namespace lanescope::lsc {
namespace {

Time storable(Time time) {
    return std::clamp(time, kMinTime + 1, kMaxTime - 1);
}

/// Leaves out one that is all 0, unless its presence has a meaning.
void writeDim3(MessageWriter& message, std::uint32_t tag, Dim3 size, bool always = false) {
    if (!always && size == Dim3{}) return;
    message.nested(tag, [&] { message.number(1, size.x).number(2, size.y).number(3, size.z); });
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

void writeRange(MessageWriter& message, std::uint32_t tag, const WorkRange& range) {
    message.nested(tag, [&] {
        message.number(1, range.dimensions);
        for (std::uint32_t i = 0; i < 3; ++i) message.number(2 + i, range.size[i]);
        for (std::uint32_t i = 0; i < 3; ++i) message.number(5 + i, range.offset[i]);
    });
}

WorkRange decodeRange(std::string_view message) {
    WorkRange range;
    for (MessageReader field(message); field.next();) {
        const std::uint32_t tag = field.tag();
        if (tag == 1) range.dimensions = field.number32();
        if (tag >= 2 && tag <= 4) range.size[tag - 2] = field.number();
        if (tag >= 5 && tag <= 7) range.offset[tag - 5] = field.number();
    }
    return range;
}

void writeImage(MessageWriter& message, std::uint32_t tag, const ImageLayout& image) {
    if (image == ImageLayout{}) return;
    message.nested(tag, [&] {
        message.number(1, image.type).number(2, image.channelOrder).number(3, image.channelType);
        message.number(4, image.pixelBytes).number(5, image.width).number(6, image.height);
        message.number(7, image.depth).number(8, image.layers).number(9, image.rowPitch);
    });
}

ImageLayout decodeImage(std::string_view message) {
    ImageLayout image;
    for (MessageReader field(message); field.next();) {
        switch (field.tag()) {
        case 1: image.type = field.number32(); break;
        case 2: image.channelOrder = field.number32(); break;
        case 3: image.channelType = field.number32(); break;
        case 4: image.pixelBytes = field.number32(); break;
        case 5: image.width = field.number(); break;
        case 6: image.height = field.number(); break;
        case 7: image.depth = field.number(); break;
        case 8: image.layers = field.number(); break;
        case 9: image.rowPitch = field.number(); break;
        default: break;
        }
    }
    return image;
}

void writeMemory(MessageWriter& message, std::uint32_t tag, const Allocation& memory) {
    message.nested(tag, [&] {
        message.number(1, memory.address).number(2, memory.size).number(3, toNumber(memory.kind));
        message.number(4, memory.ordinal).data(5, memory.name);
        message.number(6, memory.parent).number(7, memory.offset);
        writeImage(message, 8, memory.image);
        message.number(9, static_cast<std::uint32_t>(memory.device) + 1);
    });
}

Allocation decodeMemory(std::string_view message) {
    Allocation memory;
    for (MessageReader field(message); field.next();) {
        switch (field.tag()) {
        case 1: memory.address = field.number(); break;
        case 2: memory.size = field.number(); break;
        case 3: memory.kind = knownOrDefault(field.number(), kLastMemoryKind); break;
        case 4: memory.ordinal = field.number(); break;
        case 5: memory.name = field.data(); break;
        case 6: memory.parent = field.number(); break;
        case 7: memory.offset = field.number(); break;
        case 8: memory.image = decodeImage(field.data()); break;
        case 9: memory.device = static_cast<std::int32_t>(field.number32() - 1); break;
        default: break;
        }
    }
    return memory;
}

void writeRegion(MessageWriter& message, std::uint32_t tag, const DumpRegion& region) {
    message.nested(tag, [&] {
        writeMemory(message, 1, region.allocation);
        message.data(2, encodeBlob(region.before));
        if (region.after) message.item(3, encodeBlob(*region.after));
        message.number(4, region.wholeSize).number(5, region.offsetInWhole);
    });
}

DumpRegion decodeRegion(std::string_view message) {
    DumpRegion region;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) region.allocation = decodeMemory(field.data());
        if (field.tag() == 2) region.before = decodeBlob(field.data());
        if (field.tag() == 3) region.after = decodeBlob(field.data());
        if (field.tag() == 4) region.wholeSize = field.number();
        if (field.tag() == 5) region.offsetInWhole = field.number();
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

Event encodeLaunch(const Launch& launch, StringId name, MessageWriter& message) {
    const auto writeAllButArguments = [&] {
        message.clear();
        message.number(1, toNumber(launch.stream));
        writeDim3(message, 2, launch.grid);
        writeDim3(message, 3, launch.block);
        if (launch.workItems) writeDim3(message, 4, *launch.workItems, true);
        message.number(5, launch.dynamicLds).number(6, launch.cooperative ? 1 : 0);
        if (launch.range) writeRange(message, 10, *launch.range);
        writeDim3(message, 11, launch.cluster);
        message.number(12, toNumber(launch.stack));
    };
    writeAllButArguments();
    message.data(7, asText(launch.arguments)).data(8, launch.argumentsMissing);
    for (const Allocation& memory : launch.allocations) writeMemory(message, 9, memory);
    if (launch.allocations.size() > kMaxListItems || message.bytes().size() > kMaxRecordBytes) {
        writeAllButArguments();
        message.data(8, "Its arguments are too large to store.");
    }

    const Time time = storable(launch.callTime);
    // The kernel takes the signature's place, so that a block keeps the launches of one kernel together.
    return {.start = time,
            .end = time,
            .correlation = launch.correlation,
            .name = name,
            .signature = SignatureId{toNumber(launch.kernel)},
            .part = launch.part};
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
        case 10: launch.range = decodeRange(field.data()); break;
        case 11: launch.cluster = decodeDim3(field.data()); break;
        case 12: launch.stack = StackId{field.number32()}; break;
        default: break;
        }
        require(launch.allocations.size() <= kMaxListItems);
    }
    return launch;
}

Event encodeAllocation(const AllocationLifetime& lifetime, MessageWriter& message) {
    const Time start = storable(lifetime.allocated);
    message.clear();
    writeMemory(message, 1, lifetime.allocation);
    message.number(2, toNumber(lifetime.process)).number(3, lifetime.freed ? 1 : 0);
    return {.start = start, .end = std::max(start, storable(lifetime.freed.value_or(start)))};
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

Event encodeDump(const Dump& dump, MessageWriter& message) {
    message.clear();
    for (const DumpRegion& region : dump.regions) writeRegion(message, 1, region);
    message.data(2, dump.skipped);
    if (dump.regions.size() > kMaxListItems || message.bytes().size() > kMaxRecordBytes) {
        message.clear();
        message.data(2, "It reaches more allocations than a capture can list for one launch.");
    }
    return {.correlation = dump.correlation, .part = dump.part};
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
