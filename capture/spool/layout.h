#pragma once

// The spool is a private folder through which recorders hand records to the collector:
//
//     settings      what to record; written by the collector before the program starts
//     control       a ControlPage, which stops and starts the recording
//     trouble       a count, raised by processes that could not make their own file
//     processes/*   a file for each process image: a header, a state for each chunk, then the chunks
//     blobs/*       large payloads, such as code objects and dumped memory
//
// A thread owns one chunk at a time, mapped shared, so a record outlives SIGKILL once it is stored. The
// writer marks a chunk in use, and the collector marks it free again when the capture holds what was in it. A
// process keeps its file locked for as long as it lives. The layout is private to one build and may change
// freely.

#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "core/trace/capture_info.h"

namespace lanescope::spool {

/// The environment variable that names the folder.
inline constexpr const char* kFolderVariable = "LANESCOPE_SPOOL";

inline constexpr const char* kSettingsFile = "/settings";
inline constexpr const char* kControlFile = "/control";
inline constexpr const char* kTroubleFile = "/trouble";
inline constexpr const char* kProcessFolder = "/processes";
inline constexpr const char* kBlobFolder = "/blobs";

enum class TimingRequest : std::uint8_t { Auto, Activity, Events, Off };

/// Code to run in place of a kernel.
struct Substitute {
    /// As the user named it.
    std::string kernel;
    /// The code itself: a code object, a fat binary, PTX or OpenCL C.
    std::string code;
    Api api = Api::Hip;
    /// Its file, for messages; and for OpenCL C, its folder is searched for headers.
    std::string path;

    /// Starts each warning that says what became of it.
    std::string lead() const { return "--code " + kernel + ": "; }

    auto members() { return std::tie(kernel, code, api, path); }
};

struct Settings {
    TimingRequest timing = TimingRequest::Auto;
    bool emulated = false;
    bool dump = false;
    std::string dumpPattern;
    std::uint64_t firstDumped = 0;
    std::uint64_t lastDumped = UINT64_MAX;
    /// The launches that are chosen are only scanned, and the first that makes a NaN is dumped.
    bool dumpsOnNan = false;
    /// In bytes before compression, for all processes together.
    std::uint64_t dumpBudget = UINT64_MAX;
    std::vector<Substitute> substitutes;
    bool exclude = false;
    std::string excludePattern;
    bool allCalls = false;
    bool backtrace = false;
    /// If not empty, a process records only while it is inside a range of this name.
    std::string range;
    /// The environment variables to store, besides the usual ones.
    std::vector<std::string> variables;

    auto members() {
        return std::tie(timing, emulated, dump, dumpPattern, firstDumped, lastDumped, dumpsOnNan, dumpBudget,
                        substitutes, exclude, excludePattern, allCalls, backtrace, range, variables);
    }
};

/// All zero means that recording is on. See control.h.
struct ControlPage {
    static constexpr std::uint64_t kFlipsKept = 509;

    std::uint64_t flipCount;
    std::int64_t firstStart;
    /// What dumps have taken of their budget.
    std::uint64_t dumpedBytes;
    /// A ring. Each is twice its time, plus 1 if it turned recording on.
    std::int64_t flips[kFlipsKept];
};

/// It changes with the layout, so that no release misreads the spool of another.
inline constexpr std::uint64_t kMagic = 0x33'4c'4f'4f'50'53'53'4c;  // "LSSPOOL3"
inline constexpr std::uint32_t kChunkSize = 256U << 10;
/// A backlog of 8 GiB for each process.
inline constexpr std::uint32_t kMaxChunks = 32768;
/// These stay mapped. Later ones hold only a backlog, which should wait on disk and not in the program.
inline constexpr std::uint32_t kResidentChunks = 64;

enum class ChunkState : std::uint8_t { Free, InUse };

struct ProcessHeader {
    std::uint64_t magic;
    /// Records that found no room.
    std::uint64_t dropped;
    std::uint32_t pid;
    /// How many chunks the file has room for so far.
    std::uint32_t chunkCount;
    char name[104];
};

inline constexpr std::size_t kChunkStatesOffset = sizeof(ProcessHeader);
/// A multiple of every page size.
inline constexpr std::size_t kFirstChunkOffset = 64U << 10;
static_assert(kChunkStatesOffset + kMaxChunks <= kFirstChunkOffset);

constexpr std::uint64_t chunkOffset(std::uint32_t index) {
    return kFirstChunkOffset + std::uint64_t{index} * kChunkSize;
}

struct ThreadLabel {
    /// From 1. Unlike a thread's id, it is never used again.
    std::uint64_t serial;
    std::uint32_t id;
    char name[20];
};

/// The records follow it (record_coding.h).
struct ChunkHeader {
    /// Where the stored records end, counted from the chunk's start, with kChunkClosed once no more will
    /// come.
    std::uint32_t progress;
    /// Counts the process's chunks from 1, in the order in which threads took them.
    std::uint64_t sequence;
    /// Chunks that are read one after the other have the same, which is the sequence of the first.
    std::uint64_t lane;
    /// Of its first records. A thread that ends leaves the rest of its chunk to another.
    ThreadLabel thread;
};

inline constexpr std::uint32_t kChunkClosed = 1U << 31;

enum class RecordType : std::uint8_t;

inline constexpr std::size_t kMaxRecordSize = kChunkSize - sizeof(ChunkHeader);
static_assert(sizeof(ChunkHeader) % 8 == 0);

constexpr std::size_t padded(std::size_t size) {
    return (size + 7) & ~std::size_t{7};
}

/// Names a file among the blobs. 0 is none.
enum class BlobId : std::uint64_t { None };

std::string blobPath(const std::string& folder, BlobId blob);

}  // namespace lanescope::spool
