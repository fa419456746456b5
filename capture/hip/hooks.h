#pragma once

// What calls mean beyond their arguments. hip_functions.txt gives a function its hook, which the wrapper
// makes from the parameters, and runs around the program's own calls only (see capture/guest/hook.h).

#include <vector>

#include "capture/guest/array_shape.h"
#include "capture/guest/switch.h"
#include "capture/hip/call.h"
#include "capture/hip/graph_nodes.h"

namespace lanescope::hip {

struct Replacement;
struct Stream;

/// The first of the two events that time a piece of work, where events are used.
struct EventStart {
    Handle event = nullptr;
    Time queuedAt = 0;
};

/// Work that a call is giving to a stream. It has none if the work is only being captured into a graph.
struct Submission {
    const Stream* stream = nullptr;
    EventStart timer;
};

// Launches and transfers: launch_hooks.cpp

enum LaunchStyle : std::uint32_t {
    kCooperative = spool::LaunchRecord::Cooperative,
    kGridInWorkItems = spool::LaunchRecord::GridInWorkItems,
    /// The kernel is named by a hipFunction_t, and not by its stub in the host's code.
    kByHandle = 1U << 16,
};

struct LaunchRequest {
    Handle function = nullptr;
    Dim3 grid;
    Dim3 block;
    std::uint64_t dynamicLds = 0;
    Handle stream = nullptr;
    /// An array of pointers to the arguments, or else a list in `extra` that leads to one block of them.
    Handle arguments = nullptr;
    Handle extra = nullptr;
    std::uint32_t style = 0;
};

LaunchRequest fromLaunchConfig(Handle config, Handle function, Handle arguments);
LaunchRequest fromDriverLaunchConfig(Handle config, Handle function, Handle arguments, Handle extra);

struct Launch {
    static constexpr Gate kGate = Gate::Launches;
    LaunchRequest request;
    /// The parameter that names the kernel, where --code can change it.
    Handle* function = nullptr;
    /// Why it cannot be dumped, if it cannot.
    const char* undumpable = nullptr;
    Submission submission;
    const Replacement* replaced = nullptr;

    void before(Call& call);
    void after(Call& call) const;
    void afterFailure(Call& call) const;
};

struct LaunchList {
    static constexpr Gate kGate = Gate::Launches;
    Handle list;
    std::int64_t count;
    std::uint32_t style = 0;
    std::vector<Launch> launches;

    void before(Call& call);
    void after(Call& call) const;
    void afterFailure(Call& call) const;
};

struct ConfigureCall {
    Dim3 grid;
    Dim3 block;
    std::uint64_t dynamicLds;
    Handle stream;

    void after(Call& call) const;
};

struct SetUpArgument {
    Handle value;
    std::uint64_t size;
    std::uint64_t offset;

    void after(Call& call) const;
};

struct LaunchConfigured {
    static constexpr Gate kGate = Gate::Launches;
    Handle& function;
    Launch launch;

    void before(Call& call);
    void after(Call& call) const { launch.after(call); }
    void afterFailure(Call& call) const { launch.afterFailure(call); }
};

inline constexpr std::uint64_t kUnknownSize = UINT64_MAX;

struct Copy {
    static constexpr Gate kGate = Gate::TouchesMemory;
    std::int32_t kind;
    std::uint64_t bytes;
    Handle stream = nullptr;
    Handle destination = nullptr;
    Handle source = nullptr;
    Submission submission;

    void before(Call& call);
    void after(Call& call) const;
    void afterFailure(Call& call) const;
};

struct Fill {
    static constexpr Gate kGate = Gate::TouchesMemory;
    std::uint64_t bytes;
    Handle stream = nullptr;
    Submission submission;

    void before(Call& call);
    void after(Call& call) const;
    void afterFailure(Call& call) const;
};

// Graphs: graph_hooks.cpp

struct InstantiateGraph {
    const Handle* executable;
    Handle graph;

    void after(Call& call) const;
};

struct UpdateGraph {
    Handle executable;
    Handle graph;
    const Handle* failedAt;
    std::vector<GraphNode> given;

    void before(Call& call);
    void after(Call& call) const;
    void afterFailure(Call& call) const;
};

struct UpdateGraphKernel {
    Handle executable;
    Handle node;
    /// As the runtime got them, which ChooseGraphKernel may have changed.
    const Handle& parameters;

    void after(Call& call) const;
};

struct UpdateChildGraph {
    Handle executable;
    Handle node;
    Handle graph;

    void after(Call& call) const;
};

struct UpdateGraphNode {
    Handle executable;
    Handle node;
    Handle parameters;

    void after(Call& call) const;
};

/// For a node that is no kernel.
struct UpdateOtherNode {
    Handle executable;

    void after(Call& call) const;
};

/// Applies --code. substitutes.cpp
struct ChooseGraphKernel {
    Handle& parameters;
    KernelNodeParameters changed{};

    void before(Call& call);
};

// The next four serve node_copies.cpp.

struct LinearCopy {
    Handle destination;
    Handle source;
    std::uint64_t bytes;
    std::int32_t kind;
};

struct SetLinearCopy {
    const Handle* node;
    LinearCopy copy;

    void after(Call& call) const;
};

struct CaptureLinearCopy {
    Handle stream;
    LinearCopy copy;

    void after(Call& call) const;
};

/// A graph's, or else one.
struct DestroyNodes {
    Handle graph;
    Handle node = nullptr;

    void before(Call& call) const;
};

struct EnableGraphNode {
    Handle executable;
    Handle node;
    bool enabled;

    void after(Call& call) const;
};

struct DestroyGraph {
    Handle executable;

    void before(Call& call) const;
};

struct LaunchGraph {
    static constexpr Gate kGate = Gate::Launches;

    /// A graph that has been run node by node is replaced by an empty one.
    Handle& executable;
    Handle stream;
    const Stream* target = nullptr;

    void before(Call& call);
    void after(Call& call) const;
};

// Memory: device_memory.cpp and virtual_memory.cpp

struct Allocate {
    MemoryKind kind;
    const Handle* address;
    /// In bytes, or in rows where there is a pitch.
    std::uint64_t size;
    const std::uint64_t* pitch = nullptr;

    void after(Call& call) const;
};

struct RegisterManagedVariable {
    const Handle* address;
    std::uint64_t size;
    const char* name;

    void after(Call& call) const;
};

/// In a graph, it counts at each launch.
struct AllocateInStream {
    const Handle* address;
    std::uint64_t size;
    Handle stream;

    void after(Call& call) const;
};

guest::ArrayShape arrayOf(Handle channelFormat, Extent extent, std::uint32_t flags, std::uint32_t levels = 1);
/// These take a HIP_ARRAY_DESCRIPTOR and a HIP_ARRAY3D_DESCRIPTOR.
guest::ArrayShape driverArrayOf(Handle descriptor);
guest::ArrayShape driverVolumeOf(Handle descriptor, std::uint32_t levels = 1);

struct AllocateArray {
    const Handle* array;
    guest::ArrayShape shape;

    void after(Call& call) const;
};

struct CreatePhysicalMemory {
    const Handle* handle;
    std::uint64_t size;
    Handle properties;

    void after(Call& call) const;
};

struct RetainPhysicalMemory {
    const Handle* handle;

    void after(Call& call) const;
};

struct ReleasePhysicalMemory {
    Handle handle;

    void before(Call& call) const;
};

struct MapMemory {
    Handle address;
    std::uint64_t size;
    Handle physical;
    std::uint64_t offset;

    void after(Call& call) const;
};

struct AllocateVolume {
    const PitchedPointer* memory;
    Extent extent;

    void after(Call& call) const;
};

struct ImportMemory {
    const Handle* address;

    void after(Call& call) const;
};

struct RegisterHostMemory {
    Handle address;
    std::uint64_t size;

    void after(Call& call) const;
};

/// Registered host memory can have another address on the device.
struct MapHostMemory {
    const Handle* deviceAddress;
    Handle hostAddress;

    void after(Call& call) const;
};

struct Release {
    static constexpr Gate kGate = Gate::TouchesMemory;
    Handle address;
    std::uint64_t size = 1;
    Time begun = 0;

    void before(Call& call);
    void after(Call& call) const;
};

struct ReleaseInStream {
    static constexpr Gate kGate = Gate::TouchesMemory;
    Release release;
    Handle stream;

    void before(Call& call) { release.before(call); }
    void after(Call& call) const;
};

struct UnmapMemory {
    static constexpr Gate kGate = Gate::TouchesMemory;
    Release release;

    void before(Call& call) { release.before(call); }
    void after(Call& call) const;
};

/// Releases all that was allocated while the device was the current one.
struct ReleaseDevice {
    static void after(Call& call);
};

struct UnregisterHostMemory {
    static constexpr Gate kGate = Gate::TouchesMemory;
    Release release;

    void before(Call& call) { release.before(call); }
    void after(Call& call) const;
};

struct RegisterVariable {
    Handle hostVariable;
    const char* name;
    std::uint64_t size;

    void after(Call& call) const;
};

struct FindVariable {
    const Handle* address;
    Handle hostVariable;

    void after(Call& call) const;
};

struct FindModuleVariable {
    const Handle* address;
    const std::uint64_t* size;
    const char* name;
    MemoryKind kind = MemoryKind::Global;

    void after(Call& call) const;
};

// Code: kernels.cpp

struct RegisterBundle {
    Handle wrapper;

    void after(Call& call) const;
};

struct LoadModule {
    const Handle* module;

    void after(Call& call) const;
};

struct UnloadModule {
    static constexpr Gate kGate = Gate::TouchesMemory;
    Handle module;

    void before(Call& call) const;
};

inline constexpr bool kHostStub = true;

struct NameKernel {
    const Handle* function;
    Handle module;
    const char* name;
    bool isHostStub = false;

    void after(Call& call) const;
};

struct AliasKernel {
    const Handle* function;
    Handle original;

    void after(Call& call) const;
};

// Streams: streams.cpp

struct CreateStream {
    const Handle* stream;

    void after(Call& call) const;
};

struct DestroyStream {
    static constexpr Gate kGate = Gate::TouchesMemory;
    Handle stream;

    void before(Call& call) const;
};

struct BeginCapture {
    static constexpr Gate kGate = Gate::TouchesMemory;

    static void before(Call& call);
    static void afterFailure(Call& call);
};

struct EndCapture {
    static void after(Call& call);
    static void afterFailure(Call& call);
};

// The rest

/// The call makes a stream wait for something that the host may do only later. dump.cpp
struct WaitForHost {
    static constexpr Gate kGate = Gate::TouchesMemory;
    Handle stream;

    void after(Call& call) const;
};

/// Takes in the times of the work that the call has waited for. timing.cpp
struct Synchronise {
    enum class Scope : std::uint8_t { Device, Stream, Event };
    Scope scope;
    Handle stream = nullptr;
    DueRecords due;

    void before(Call& call);
    void after(Call& call) const;
};

/// The runtime does not implement these two, so they count whatever it returns.
struct StartProfiler {
    static void before(Call&) { guest::startByProgram(); }
};

struct StopProfiler {
    static void after(Call&) { guest::stopByProgram(); }
    static void afterFailure(Call& call) { after(call); }
};

/// devices.cpp
struct DescribeDevices {
    static void after(Call& call);
};

/// event_timer.cpp
struct ResetDevice {
    static constexpr Gate kGate = Gate::TouchesMemory;

    static void before(Call& call);
};

/// lookup.cpp
struct FindFunction {
    Handle* found;

    void after(Call& call) const;
};

}  // namespace lanescope::hip
