#pragma once

// What a recorder stores. Nothing here is particular to one GPU API: a recorder defines its functions,
// kernels and streams at their first use, and later records name them by number.
//
// A call is a CallEntry, then whatever it did, then a CallExit, all from one thread. A call that gives a
// device work has a ticket, which the Activity records of that work quote, from any thread and at any later
// time.

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "capture/spool/layout.h"
#include "core/base/dim3.h"
#include "core/trace/capture_info.h"
#include "core/trace/launch.h"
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
};

using Ticket = std::uint64_t;

// Records of the usual path: plain data, and then any bytes that the comment names.

/// Then the arguments as they were passed, each padded to 8 bytes; then each text's length and bytes, padded.
struct CallEntryRecord {
    static constexpr RecordType kType = RecordType::CallEntry;
    static constexpr std::uint64_t kNoText = UINT64_MAX;

    std::uint64_t function;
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

/// Stored before the runtime sees the launch, and void if the call then fails. Then the kernel's arguments.
struct LaunchRecord {
    static constexpr RecordType kType = RecordType::Launch;
    enum Flags : std::uint32_t { Cooperative = 1, GridInWorkItems = 2, InGraph = 4, NoArguments = 8 };

    Ticket ticket;
    std::uint32_t kernel;
    std::uint32_t stream;
    Dim3 grid;
    Dim3 block;
    std::uint32_t dynamicLds;
    std::uint32_t flags;
};

/// Announces device work other than kernels. Its kind is Other where only the Activity records will tell.
struct TransferRecord {
    static constexpr RecordType kType = RecordType::Transfer;

    Ticket ticket;
    /// 0 if unknown.
    std::uint64_t bytes;
    /// They tell the direction where the call does not. 0 if unknown.
    std::uint64_t destination;
    std::uint64_t source;
    std::uint32_t stream;
    EventKind kind;
    CopyDirection direction;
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
    /// Other for work that is not shown, such as a marker.
    EventKind kind;
    CopyDirection direction;
    /// Not 0 if `ticket` holds an alias.
    std::uint8_t aliased;
};

/// Then the name of a global variable.
struct AllocationRecord {
    static constexpr RecordType kType = RecordType::Allocation;

    std::uint64_t address;
    std::uint64_t size;
    MemoryKind kind;
};

struct ReleaseRecord {
    static constexpr RecordType kType = RecordType::Release;

    /// Every allocation that starts in this range is gone.
    std::uint64_t address;
    std::uint64_t size;
};

// Records of the slow paths, stored with encode().

struct DumpedRegion {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    MemoryKind kind = MemoryKind::Unknown;
    std::string name;

    auto members() { return std::tie(address, size, kind, name); }
};

/// The state of the dump of the call's launch so far. A later one replaces it.
struct DumpRecord {
    static constexpr RecordType kType = RecordType::Dump;

    /// `regions` holds a vector of DumpedRegion, and the other two hold their contents, one after the other.
    BlobId regions = BlobId::None;
    BlobId before = BlobId::None;
    BlobId after = BlobId::None;
    /// Why something is missing, as a sentence.
    std::string problem;

    auto members() { return std::tie(regions, before, after, problem); }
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

    auto members() { return std::tie(id, name, parameters, argumentBytes, results, excluded, implicit); }
};

struct KernelRecord {
    static constexpr RecordType kType = RecordType::Kernel;

    std::uint32_t id = 0;
    std::string mangledName;
    BlobId codeObject = BlobId::None;
    std::uint64_t loadAddress = 0;
    /// Why its launches have no arguments, as a sentence.
    std::string problem;

    auto members() { return std::tie(id, mangledName, codeObject, loadAddress, problem); }
};

struct StreamRecord {
    static constexpr RecordType kType = RecordType::Stream;

    std::uint32_t id = 0;
    /// 0 for a device's default stream.
    std::uint32_t ordinal = 0;
    std::string name;
    std::uint64_t handle = 0;
    std::int32_t device = 0;
    std::string deviceName;

    auto members() { return std::tie(id, ordinal, name, handle, device, deviceName); }
};

struct TimingRecord {
    static constexpr RecordType kType = RecordType::Timing;

    TimingSource source = TimingSource::Unknown;

    auto members() { return std::tie(source); }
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
