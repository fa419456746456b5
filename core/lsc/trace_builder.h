#pragma once

// Writes a .lsc file from records that come in any order, in memory that does not grow with their number.
//
// The file grows as OUT.partial, which opens at any moment with all that was flushed, and becomes OUT in
// finish(). One thread uses a builder at a time. Adding and flushing never throw for a failed write, since
// the recorded program must run on: the builder keeps what it stored, counts the rest as lost, and says so in
// failure() and finish().

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/trace/call_stack.h"
#include "core/trace/capture_info.h"
#include "core/trace/event.h"
#include "core/trace/flow.h"
#include "core/trace/launch.h"
#include "core/trace/program.h"
#include "core/trace/values.h"

namespace lanescope {

class Trace;
struct ContentHash;

namespace lsc {
class BlobEncoder;
}

/// Takes one blob piece by piece. Several may be open at once. It must not outlive its builder.
class BlobWriter {
public:
    explicit BlobWriter(lsc::BlobEncoder& encoder) : m_encoder(&encoder) {}

    void write(ByteView piece);
    /// In place of write(), for a whole chunk or the last one. False unless the file holds that chunk.
    bool repeat(const ContentHash& hash, std::size_t size);
    Blob finish();

private:
    lsc::BlobEncoder* m_encoder;
    Bytes m_pending;
    std::vector<std::uint64_t> m_chunks;
    std::uint64_t m_size = 0;
};

/// What an unfinished file offers to a collector that would carry it on.
struct Checkpoint {
    /// As of the last flush(); see CaptureInfo::spoolFolder.
    CaptureInfo info;
    /// What that flush() was given.
    Bytes state;
};

/// Nothing unless `path` is an unfinished .lsc file with a whole flush() in it, which no builder is writing.
std::optional<Checkpoint> readCheckpoint(const std::filesystem::path& path);

class TraceBuilder {
public:
    /// Writes a temporary file with no name, for finishAndOpen().
    TraceBuilder();
    /// Throws Error if `output` cannot be written, or another builder is writing it.
    explicit TraceBuilder(const std::filesystem::path& output);
    /// Carries on the file `partial` in place, from its last flush(), and drops what followed that. Ids stay
    /// valid. finish() renames it to `output`, which may be the same path. Throws Error.
    TraceBuilder(const std::filesystem::path& partial, const std::filesystem::path& output);
    /// Without finish() or abandon(), the partial file stays, with all that was flushed.
    ~TraceBuilder();

    const std::filesystem::path& partialPath() const;

    /// Change it at any time. Each flush() stores it.
    CaptureInfo& info();

    // Definitions. Equal ones get the same id, except tracks and programs. Each call costs a hash, so keep
    // the ids.

    StringId intern(std::string_view text);
    const std::string& text(StringId id) const;
    EnumId addEnumeration(const Enumeration& enumeration);
    SignatureId addSignature(const Signature& signature);
    CodeObjectId addCodeObject(const CodeObject& codeObject);
    KernelId addKernel(const Kernel& kernel);
    /// Gives it an id that no equal kernel shares, so that it can be updated.
    KernelId addDistinctKernel(const Kernel& kernel);
    /// Replaces all but the name of a distinct kernel, as when its code is learnt.
    void updateKernel(KernelId id, const Kernel& kernel);
    StackId addCallStack(const CallStack& stack);
    ProgramId addProgram(const Program& program);
    void updateProgram(ProgramId id, const Program& program);
    TrackId addTrack(const Track& track);
    /// Replaces a track's description, as when its name is learnt.
    void updateTrack(TrackId id, const Track& track);
    std::span<const Track> tracks() const;

    // Records

    /// `values` follow the fields of `event.signature`; missing ones are absent. An event that ends before it
    /// starts, or has a time out of range, is kept as untimed.
    void addEvent(TrackId track, const Event& event, std::span<const Value> values = {});
    /// Add it when the call succeeds. Until a kernel event joins it, it counts as an untimed kernel.
    void addLaunch(const Launch& launch);
    /// A later dump of the same launch replaces an earlier: add it before the kernel runs, and again after.
    void addDump(const Dump& dump);
    /// Once for each allocation: when it is freed, or at the end.
    void addAllocation(const AllocationLifetime& lifetime);
    void addFlowPoint(const FlowPoint& point);
    void addSourceFile(const std::string& path, Blob content);

    /// Content that the file already holds, whole or by chunk, is not stored again.
    Blob addBlob(ByteView content);
    BlobWriter beginBlob();

    /// Appends all that was added, so that it outlives this process. `state` (at most 32 MiB) comes back from
    /// readCheckpoint(): keep in it how far the spool was read, and recycle spool chunks only afterwards.
    void flush(ByteView state = {});
    /// As flush(), for those who read the file while it grows. A builder that carries on drops this again.
    void publish();
    /// Why writing stopped, as a sentence. Empty while all is well.
    const std::string& failure() const;
    /// Writes the index and renames the file. If a write failed, throws Error and leaves the partial file.
    void finish();
    /// In place of finish(), for a temporary file, which goes with the trace. Throws Error or Cancelled.
    std::shared_ptr<const Trace> finishAndOpen(const std::stop_token& stop = {},
                                               const std::function<void(double)>& progress = {});
    /// Removes the partial file. An earlier OUT stays as it was.
    void abandon();

private:
    class Impl;
    std::unique_ptr<Impl> m_impl;
};

}  // namespace lanescope
