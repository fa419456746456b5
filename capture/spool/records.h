#pragma once

// What a recorder stores. Nothing here is particular to one GPU API: a recorder defines its functions,
// kernels and streams at their first use, and later records name them by number.
//
// A call is a CallEntry, then whatever it did, then a CallExit, all from one thread. A call that gives a
// device work has a ticket, which the Activity records of that work quote, from any thread and at any later
// time. A call may store any number of kernels, and one transfer or one graph launch. Numbers count from 1
// and are unique in the process, across APIs.

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "capture/spool/layout.h"
#include "core/base/dim3.h"
#include "core/trace/capture_info.h"
#include "core/trace/launch.h"
#include "core/trace/program.h"
#include "core/trace/values.h"

namespace lanescope::spool {

enum class RecordType : std::uint8_t {
    CallEntry,
    CallExit,
    Launch,
    Transfer,
    TicketAlias,
    Activity,
    Allocation,
    Release,
    Dump,
    Enumeration,
    Function,
    Kernel,
    Stream,
    Timing,
    Warning,
    Notice,
    GraphNode,
    GraphLaunch,
    GraphRelease,
    Marker,
    MarkerEnd,
    Pause,
    Loss,
    Device,
    Program,
    Module,
    Stack,
    Rename,
    Property,
    Exclusion,
    ExcludedCalls,
    TypeQuestion,
};

using Ticket = std::uint64_t;

// Records of the usual path: plain data, and then any bytes that the comment names.

/// Then the arguments as they were passed, each padded to 8 bytes; then the length and bytes of each value
/// whose place is Text, padded.
struct CallEntryRecord {
    static constexpr RecordType kType = RecordType::CallEntry;
    static constexpr std::uint64_t kNoText = UINT64_MAX;

    std::uint32_t function;
    /// How many of the thread's stored calls are open around it, as in a callback that the runtime makes.
    std::uint32_t depth;
};

/// Then the out-values that are present, each padded to 8 bytes.
struct CallExitRecord {
    static constexpr RecordType kType = RecordType::CallExit;
    enum Flags : std::uint8_t { Failed = 1, Disturbed = 2 };

    std::int32_t result;
    std::uint8_t flags;
    /// Bit N is set if the function's Nth out-value follows.
    std::uint8_t outValues;
    /// How many Activity records, besides those of its kernels, will quote the call's ticket. It saturates.
    std::uint16_t transfers;
};

/// Stored before any Activity record of it, and void if the call then fails. Then a WorkRange if it is Wide,
/// a cluster's Dim3 if it is Clustered, and the kernel's arguments.
struct LaunchRecord {
    static constexpr RecordType kType = RecordType::Launch;
    enum Flags : std::uint32_t {
        Cooperative = 1,
        GridInWorkItems = 2,
        InGraph = 4,
        NoArguments = 8,
        /// It has an offset, or a size beyond 32 bits. The WorkRange replaces `grid` and `dimensions`.
        Wide = 16,
        Clustered = 32,
    };

    Ticket ticket;
    std::uint32_t kernel;
    /// 0 if only its Activity record will tell.
    std::uint32_t stream;
    Dim3 grid;
    /// All 0 if it was left to the driver.
    Dim3 block;
    std::uint32_t dynamicLds;
    std::uint32_t flags;
    /// The key by which its Activity record tells it from the call's other kernels; 0 to go by name or order.
    std::uint64_t node;
    /// A StackRecord, or 0.
    std::uint32_t stack;
    /// OpenCL's work_dim; 0 elsewhere.
    std::uint32_t dimensions;
};

/// Announces device work other than kernels. Its kind is Other where only the Activity records will tell.
/// Then its name, if that is not just "Copy ..." or "Fill". A Command without one is named after its call.
struct TransferRecord {
    static constexpr RecordType kType = RecordType::Transfer;

    Ticket ticket;
    /// 0 if unknown.
    std::uint64_t bytes;
    /// They tell the direction where the call does not. 0 if unknown.
    std::uint64_t destination;
    std::uint64_t source;
    /// 0 if only its Activity records will tell.
    std::uint32_t stream;
    EventKind kind;
    CopyDirection direction;
};

/// Adds a node to a graph, or replaces the one with its key, for the launches that follow. Then all of a
/// LaunchRecord or of a TransferRecord, whose ticket, node, stream and stack count for nothing.
struct GraphNodeRecord {
    static constexpr RecordType kType = RecordType::GraphNode;
    /// Nothing follows for the last two, which switch a node that is there.
    enum class Content : std::uint8_t { Launch, Transfer, Disable, Enable };

    /// Any number that no other live graph has, such as its handle.
    std::uint64_t graph;
    /// As LaunchRecord::node, but never 0.
    std::uint64_t node;
    Content content;
};

/// Stands for a launch of each of the graph's kernels, and announces its other nodes.
struct GraphLaunchRecord {
    static constexpr RecordType kType = RecordType::GraphLaunch;

    Ticket ticket;
    std::uint64_t graph;
    std::uint32_t stream;
    std::uint32_t stack;
    /// Not 0 if no Activity record will come for a node, but one for the whole, which the call counts among
    /// its transfers. That is a Command, named by what follows this record.
    std::uint8_t timedAsWhole;
};

/// Forgets all of a graph's nodes.
struct GraphReleaseRecord {
    static constexpr RecordType kType = RecordType::GraphRelease;

    std::uint64_t graph;
};

/// Activity records will quote `alias`, which a runtime or another tracer chose, in place of the ticket.
/// Ticket 0 marks the recorder's own work, which is left out.
struct TicketAliasRecord {
    static constexpr RecordType kType = RecordType::TicketAlias;

    Ticket ticket;
    std::uint64_t alias;
};

/// Finished device work, with times on the host's clock. Then a kernel's mangled name, where it is needed.
struct ActivityRecord {
    static constexpr RecordType kType = RecordType::Activity;

    Ticket ticket;
    Time start;
    Time end;
    std::uint64_t bytes;
    /// Other for work that is not shown, unless its call announced a Command.
    EventKind kind;
    CopyDirection direction;
    /// Not 0 if `ticket` holds an alias.
    std::uint8_t aliased;
    /// Where it ran, if that is known. It overrides what the call announced.
    std::uint32_t stream;
    /// As LaunchRecord::node.
    std::uint64_t node;
    /// 0 if unknown.
    Time queued;
    Time submitted;
    /// Stands in for the name, where no call may have announced the kernel. Else 0.
    std::uint32_t kernel;
    /// Not 0 if the work ended in this error.
    std::int32_t error;
    /// Rises with its place among the commands that its call submitted; 0 if unknown.
    std::uint32_t order;
};

/// Then an ImageLayout if it is an Image, or else the name of a global variable.
struct AllocationRecord {
    static constexpr RecordType kType = RecordType::Allocation;

    // All as in Allocation.
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    MemoryKind kind = MemoryKind::Unknown;
    std::int32_t device = -1;
    std::uint64_t parent = 0;
    std::uint64_t offset = 0;
};

struct ReleaseRecord {
    static constexpr RecordType kType = RecordType::Release;

    /// Every allocation that starts in this range is gone. With a size of 1, `address` may be a handle.
    std::uint64_t address;
    std::uint64_t size;
};

/// Nested ranges belong to one thread and domain. Free ones may overlap, and end on any thread.
enum class MarkerScope : std::uint8_t { Instant, Nested, Free };

/// An instant, or the start of a range. Then its text. Those wholly within a pause are left out.
struct MarkerRecord {
    static constexpr RecordType kType = RecordType::Marker;
    /// Signed is sign-extended, and Real is the bits of a double.
    enum class Payload : std::uint8_t { None, Unsigned, Signed, Real };

    /// For a nested range, how many are open around it. For a free one, a number that no other open one has.
    std::uint64_t id;
    std::uint64_t payload;
    /// 0 for the default one. See RenameRecord.
    std::uint32_t domain;
    /// These two are 0 for none.
    std::uint32_t category;
    std::uint32_t color;
    MarkerScope scope;
    Payload payloadKind;
};

/// Ends the range that has these three, if there is one. The domain of a free range counts for nothing.
struct MarkerEndRecord {
    static constexpr RecordType kType = RecordType::MarkerEnd;

    std::uint64_t id;
    std::uint32_t domain;
    MarkerScope scope;
};

/// Recording went off or on in this process. It starts on. A repeat changes nothing.
struct PauseRecord {
    static constexpr RecordType kType = RecordType::Pause;

    std::uint8_t paused;
    /// When, if that was before the record's time. Else 0.
    Time at;
};

/// Stands for calls of an excluded function that did nothing else worth storing.
struct ExcludedCallsRecord {
    static constexpr RecordType kType = RecordType::ExcludedCalls;

    std::uint32_t function;
    std::uint32_t count;
};

// Records of the slow paths, stored with encode().

/// The collector adds what else it knows of the allocation with this address and size.
struct DumpedRegion {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    MemoryKind kind = MemoryKind::Unknown;
    std::string name;
    /// As in DumpRegion.
    std::uint64_t wholeSize = 0;
    std::uint64_t offsetInWhole = 0;

    auto members() { return std::tie(address, size, kind, name, wholeSize, offsetInWhole); }
};

/// Stands for a chunk of a region. The chunk follows it, unless an earlier dump of the process brought it.
struct ChunkHead {
    std::uint64_t hashLow = 0;
    std::uint64_t hashHigh = 0;
    std::uint64_t follows = 0;
};

/// Asks what the arguments of a kernel point at, which takes its debug information or its source. The
/// collector answers with a blob of this id, as capture/spool/pointer_types.h lays it out.
struct TypeQuestionRecord {
    static constexpr RecordType kType = RecordType::TypeQuestion;
    std::uint32_t kernel = 0;
    Bytes arguments;
    BlobId answer = BlobId::None;

    auto members() { return std::tie(kernel, arguments, answer); }
};

/// The state of the dump of the call's launch so far. A later one replaces it. One with neither memory nor a
/// problem says that the launch is only being scanned.
struct DumpRecord {
    static constexpr RecordType kType = RecordType::Dump;

    /// `regions` holds a vector of DumpedRegion, and the other two a ChunkHead for each of their chunks.
    BlobId regions = BlobId::None;
    BlobId before = BlobId::None;
    BlobId after = BlobId::None;
    /// Why something is missing, as a sentence.
    std::string problem;
    /// Which of the call's launches it is of, from 0, unless that is the last one so far.
    std::optional<std::uint32_t> part;

    auto members() { return std::tie(regions, before, after, problem, part); }
};

struct EnumerationRecord {
    static constexpr RecordType kType = RecordType::Enumeration;

    /// From 1.
    std::uint32_t id = 0;
    std::string name;
    std::vector<std::int64_t> values;
    std::vector<std::string> names;

    auto members() { return std::tie(id, name, values, names); }
};

/// Where a call's record holds one value.
struct ValueLayout {
    /// Text is for all values whose length varies. One whose kind is a number must have 1, 2, 4 or 8 bytes.
    enum class Place : std::uint8_t { Arguments, Text, OutValues };

    Place place = Place::Arguments;
    ValueKind kind = ValueKind::Unsigned;
    /// Among the arguments.
    std::uint16_t offset = 0;
    std::uint16_t size = 0;
};

struct ParameterDefinition {
    std::string name;
    std::string type;
    ValueLayout layout;
    std::uint32_t enumeration = 0;

    auto members() { return std::tie(name, type, layout, enumeration); }
};

struct FunctionRecord {
    static constexpr RecordType kType = RecordType::Function;

    std::uint32_t id = 0;
    std::string name;
    std::vector<ParameterDefinition> parameters;
    std::uint32_t argumentBytes = 0;
    /// The enumeration that names its return codes; 0 if it has none.
    std::uint32_t results = 0;
    /// The user left it out. Its calls are stored only to be counted, and for the sake of what they do.
    bool excluded = false;
    /// The compiler calls it when a program starts or ends, whether or not that uses the GPU.
    bool implicit = false;
    /// Each untyped pointer among its arguments gets two values more: its allocation's base and size.
    bool describesBuffers = false;

    auto members() {
        return std::tie(id, name, parameters, argumentBytes, results, excluded, implicit, describesBuffers);
    }
};

struct KernelRecord {
    static constexpr RecordType kType = RecordType::Kernel;

    std::uint32_t id = 0;
    std::string mangledName;
    BlobId codeObject = BlobId::None;
    std::uint64_t loadAddress = 0;
    /// Why its launches have no arguments, as a sentence.
    std::string problem;
    Api api = Api::Hip;
    /// Whether `parameters` lists them. A kernel may take none.
    bool hasParameters = false;
    std::vector<KernelParameter> parameters;
    KernelResources resources;
    /// A ProgramRecord, or 0.
    std::uint32_t program = 0;
    /// A later record with this id, such as one that brings the code, will hold for the earlier launches too.
    bool mayBeUpdated = false;

    auto members() {
        return std::tie(id, mangledName, codeObject, loadAddress, problem, api, hasParameters, parameters,
                        resources, program, mayBeUpdated);
    }
};

struct HeaderDefinition {
    std::string name;
    std::string path;
    BlobId text = BlobId::None;

    auto members() { return std::tie(name, path, text); }
};

struct BuildDefinition {
    std::int32_t device = 0;
    std::string deviceName;
    BlobId log = BlobId::None;
    BlobId binary = BlobId::None;

    auto members() { return std::tie(device, deviceName, log, binary); }
};

/// As Program. A later record with this id replaces it. Any number of records may name one blob.
struct ProgramRecord {
    static constexpr RecordType kType = RecordType::Program;

    std::uint32_t id = 0;
    std::uint64_t handle = 0;
    ProgramOrigin origin = ProgramOrigin::Unknown;
    BuildStep step = BuildStep::None;
    std::int32_t status = 0;
    std::string options;
    BlobId source = BlobId::None;
    BlobId intermediate = BlobId::None;
    std::vector<HeaderDefinition> headers;
    std::vector<std::uint32_t> inputs;
    std::vector<BuildDefinition> builds;
    std::string problem;

    auto members() {
        return std::tie(id, handle, origin, step, status, options, source, intermediate, headers, inputs,
                        builds, problem);
    }
};

/// A device that the program can see, whether or not it uses it. A later record for it replaces this one.
struct DeviceRecord {
    static constexpr RecordType kType = RecordType::Device;

    Api api = Api::Hip;
    /// As the program counts the devices of this API.
    std::int32_t ordinal = 0;
    std::string name;
    /// Such as "0000:03:00.0". Like the next, it is empty if unknown.
    std::string pciAddress;
    std::string driverVersion;
    /// Any others, such as "platform".
    Properties properties;

    auto members() { return std::tie(api, ordinal, name, pciAddress, driverVersion, properties); }
};

struct StreamRecord {
    static constexpr RecordType kType = RecordType::Stream;

    std::uint32_t id = 0;
    /// 0 for a device's default stream.
    std::uint32_t ordinal = 0;
    std::string name;
    std::uint64_t handle = 0;
    /// With `api`, it names a DeviceRecord, which may come later.
    std::int32_t device = 0;
    /// Serves until then.
    std::string deviceName;
    Api api = Api::Hip;
    Properties properties;

    auto members() { return std::tie(id, ordinal, name, handle, device, deviceName, api, properties); }
};

/// The name that the program gave something, which need not have been seen yet.
struct RenameRecord {
    static constexpr RecordType kType = RecordType::Rename;
    enum class Target : std::uint8_t { Thread, Stream, Device, MarkerDomain, MarkerCategory };

    Target target = Target::Thread;
    /// The thread's id, the stream's handle, the device's ordinal, the domain, or the category.
    std::uint64_t number = 0;
    std::string name;
    /// Of a device.
    Api api = Api::Hip;
    /// Of a category.
    std::uint32_t domain = 0;

    auto members() { return std::tie(target, number, name, api, domain); }
};

/// A program or library that frames lie in.
struct ModuleRecord {
    static constexpr RecordType kType = RecordType::Module;

    std::uint32_t id = 0;
    std::string path;

    auto members() { return std::tie(id, path); }
};

struct FrameDefinition {
    /// As HostFrame::offset.
    std::uint64_t offset = 0;
    /// A ModuleRecord, or 0.
    std::uint32_t module = 0;
};

/// A frame of an interpreted language, which the recorder has to name itself.
struct ScriptFrame {
    std::string function;
    std::string file;
    std::uint32_t line = 0;

    auto members() { return std::tie(function, file, line); }
};

struct StackRecord {
    static constexpr RecordType kType = RecordType::Stack;

    std::uint32_t id = 0;
    /// The innermost first.
    std::vector<FrameDefinition> frames;
    /// What the thread's interpreter was running, the innermost first.
    std::vector<ScriptFrame> script;

    auto members() { return std::tie(id, frames, script); }
};

/// A fact about the process.
struct PropertyRecord {
    static constexpr RecordType kType = RecordType::Property;
    enum class Kind : std::uint8_t { Other, Version, Variable };

    Kind kind = Kind::Other;
    /// Of the library, or of the environment variable.
    std::string name;
    std::string value;

    auto members() { return std::tie(kind, name, value); }
};

/// Functions whose calls are neither stored nor counted.
struct ExclusionRecord {
    static constexpr RecordType kType = RecordType::Exclusion;

    std::vector<std::string> names;

    auto members() { return std::tie(names); }
};

/// Records that were lost before they reached the recorder.
struct LossRecord {
    static constexpr RecordType kType = RecordType::Loss;

    /// As in CaptureInfo::losses, such as "dropped by CUPTI".
    std::string cause;
    std::uint64_t count = 0;

    auto members() { return std::tie(cause, count); }
};

/// Holds for the API's device work from now on. Activity stands for any times that the driver itself reports.
struct TimingRecord {
    static constexpr RecordType kType = RecordType::Timing;

    TimingSource source = TimingSource::Unknown;
    Api api = Api::Hip;

    auto members() { return std::tie(source, api); }
};

/// For the user to see at once. The capture does not keep it.
struct NoticeRecord {
    static constexpr RecordType kType = RecordType::Notice;

    std::string sentence;

    auto members() { return std::tie(sentence); }
};

struct WarningRecord {
    static constexpr RecordType kType = RecordType::Warning;

    std::string sentence;

    auto members() { return std::tie(sentence); }
};

}  // namespace lanescope::spool
