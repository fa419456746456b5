#include "core/replay/dispatch_setup.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"

namespace lanescope::replaying {
namespace {

using interpreter::DispatchSettings;

constexpr std::uint16_t kDimensions = 3;
constexpr auto kSharedBase = static_cast<std::uint32_t>(interpreter::kSharedAperture >> 32);
constexpr auto kPrivateBase = static_cast<std::uint32_t>(interpreter::kPrivateAperture >> 32);

/// hsa_kernel_dispatch_packet_t
struct Packet {
    std::uint16_t header = 2;
    std::uint16_t dimensions = kDimensions;
    std::array<std::uint16_t, 4> groupSize{};
    Dim3 grid;
    std::uint32_t privateSize = 0;
    std::uint32_t ldsSize = 0;
    std::uint64_t descriptor = 0;
    std::uint64_t arguments = 0;
    std::array<std::uint64_t, 2> unused{};
};
static_assert(sizeof(Packet) == 64);

/// amd_queue_t, of which a kernel reads only the apertures.
struct Queue {
    std::array<std::uint32_t, 16> before{};
    std::uint32_t sharedBase = kSharedBase;
    std::uint32_t privateBase = kPrivateBase;
    std::array<std::uint32_t, 46> after{};
};
static_assert(sizeof(Queue) == 256);

/// What a cooperative launch knows of the grids that run with it.
struct GridInfo {
    std::uint64_t sharedBarrier = 0;
    std::uint32_t grid = 0;
    std::uint32_t gridCount = 1;
    std::uint64_t itemsBefore = 0;
    std::uint64_t itemCount = 0;
    std::uint64_t ownBarrier = 0;
    std::uint64_t groupCount = 0;
};

template <class T>
std::uint64_t place(RuntimeMemory& memory, const T& value, std::string label) {
    const Block block = memory.allocate(sizeof value, std::move(label));
    block.set(0, value);
    return block.address;
}

Dim3 gridInWorkItems(const Launch& launch) {
    if (launch.workItems) return *launch.workItems;
    const auto times = [&](std::uint64_t groups, std::uint64_t size) {
        if (groups * size > std::numeric_limits<std::uint32_t>::max()) {
            throw Error(fmt::format("A grid of {} work-groups of {} is too large to launch.",
                                    formatDim3(launch.grid), formatDim3(launch.block)));
        }
        return static_cast<std::uint32_t>(groups * size);
    };
    return {times(launch.grid.x, launch.block.x), times(launch.grid.y, launch.block.y),
            times(launch.grid.z, launch.block.z)};
}

std::uint16_t dimensionsOf(const Launch& launch) {
    return launch.range ? static_cast<std::uint16_t>(launch.range->dimensions) : kDimensions;
}

/// The hidden arguments that are plain numbers. Those left out are 0.
std::map<std::string, std::uint64_t> hiddenNumbers(const PreparedLaunch& prepared,
                                                   const DispatchSettings& settings) {
    const Launch& launch = prepared.saved().launch;
    const auto offsets = launch.range.value_or(WorkRange{}).offset;
    std::map<std::string, std::uint64_t> numbers{{"hidden_grid_dims", dimensionsOf(launch)},
                                                 {"hidden_global_offset_x", offsets[0]},
                                                 {"hidden_global_offset_y", offsets[1]},
                                                 {"hidden_global_offset_z", offsets[2]},
                                                 {"hidden_dynamic_lds_size", prepared.arguments().dynamicLds},
                                                 {"hidden_shared_base", kSharedBase},
                                                 {"hidden_private_base", kPrivateBase},
                                                 {"hidden_queue_ptr", settings.queueAddress}};
    const auto addAxis = [&](const std::string& axis, std::uint32_t items, std::uint32_t size) {
        // A partial work-group at the edge is not counted.
        numbers["hidden_block_count_" + axis] = items / size;
        numbers["hidden_group_size_" + axis] = size;
        numbers["hidden_remainder_" + axis] = items % size;
    };
    addAxis("x", settings.grid.x, settings.groupSize.x);
    addAxis("y", settings.grid.y, settings.groupSize.y);
    addAxis("z", settings.grid.z, settings.groupSize.z);
    return numbers;
}

std::uint64_t makeArguments(const PreparedLaunch& prepared, const DispatchSettings& settings,
                            RuntimeMemory& memory, HostcallServer& hostcalls) {
    constexpr std::uint64_t kHeapStateSize = 1 << 20;
    constexpr std::uint64_t kCacheLine = 64;
    const Launch& launch = prepared.saved().launch;
    const KernelMetadata& kernel = prepared.code().kernel();

    auto values = hiddenNumbers(prepared, settings);
    const auto provide = [&](const std::string& kind, const auto& make) {
        if (kernel.findHidden(kind) != nullptr) values[kind] = make();
    };
    provide("hidden_hostcall_buffer", [&] { return hostcalls.open(); });
    provide("hidden_heap_v1", [&] { return memory.allocate(kHeapStateSize, "the device's heap").address; });
    // It says that it has no room, so a buffered printf prints nothing.
    provide("hidden_printf_buffer", [&] { return memory.allocate(kCacheLine, "the printf buffer").address; });
    if (launch.cooperative) {
        const GridInfo info{.itemCount = settings.grid.volume(), .groupCount = launch.grid.volume()};
        provide("hidden_multigrid_sync_arg", [&] { return place(memory, info, "the grid's barrier"); });
    }

    const Block segment =
        memory.allocate((kernel.kernargSize / kCacheLine + 1) * kCacheLine, "the kernel's arguments");
    const Bytes& given = prepared.arguments().bytes;
    std::copy_n(given.begin(), std::min<std::size_t>(given.size(), kernel.explicitSize()),
                segment.bytes.begin());
    for (const ArgumentSlot& slot : kernel.hiddenArguments) {
        const std::uint64_t value = values[slot.kind];
        std::memcpy(segment.bytes.data() + slot.offset, &value,
                    std::min<std::size_t>(slot.size, sizeof value));
    }
    return segment.address;
}

}  // namespace

DispatchSettings setUpDispatch(const PreparedLaunch& prepared, RuntimeMemory& memory,
                               HostcallServer& hostcalls) {
    const Launch& launch = prepared.saved().launch;
    const KernelCode& code = prepared.code();
    if (launch.grid.volume() == 0 || launch.block.volume() == 0 || gridInWorkItems(launch).volume() == 0) {
        throw Error("The launch has no work-items, so there is nothing to run.");
    }
    const std::uint64_t ldsSize =
        std::uint64_t{code.kernel().groupSegmentSize} + prepared.arguments().dynamicLds;
    DispatchSettings settings{.architecture = code.elf().target().processor,
                              .descriptorAddress = code.loadAddress() + code.descriptor(),
                              .queueAddress = place(memory, Queue{}, "the queue"),
                              .grid = gridInWorkItems(launch),
                              .groupSize = launch.block,
                              .ldsSize = static_cast<std::uint32_t>(std::min<std::uint64_t>(ldsSize, ~0U)),
                              .privateSize = code.kernel().privateSegmentSize,
                              .cooperative = launch.cooperative};
    settings.kernargAddress = makeArguments(prepared, settings, memory, hostcalls);

    const auto narrow = [](std::uint32_t size) { return static_cast<std::uint16_t>(size); };
    const Packet packet{.dimensions = dimensionsOf(launch),
                        .groupSize = {narrow(launch.block.x), narrow(launch.block.y), narrow(launch.block.z)},
                        .grid = settings.grid,
                        .privateSize = settings.privateSize,
                        .ldsSize = settings.ldsSize,
                        .descriptor = settings.descriptorAddress,
                        .arguments = settings.kernargAddress};
    settings.packetAddress = place(memory, packet, "the dispatch packet");
    return settings;
}

}  // namespace lanescope::replaying
