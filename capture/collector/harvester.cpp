#include "capture/collector/harvester.h"

#include <fmt/core.h>
#include <unistd.h>

#include "capture/spool/guest.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace lanescope::collector {
namespace {

/// For each process at a time, so that none starves the others, and the owner stays responsive.
constexpr std::size_t kBytesAtATime = 8U << 20;
/// Few enough that the writer goes on reusing the chunks that it keeps mapped.
constexpr std::size_t kManySpentChunks = spool::kResidentChunks / 2;
constexpr std::uint64_t kManySpentBytes = 256U << 20;
constexpr Time kFlushInterval = 2'000'000'000;
constexpr Time kIntervalPerStateByte = 100;
/// Each block of a capture has a fixed cost, so a few events wait longer than many.
constexpr Time kPublishFewAfter = 1'000'000'000;
constexpr Time kPublishManyAfter = 250'000'000;
constexpr std::uint64_t kManyEvents = 1000;
/// Some kernels release a process's lock only a while after they have reported its end.
constexpr Time kLingeringLock = 500'000'000;

template <class... Parts>
void decodeState(ByteView& state, Parts&... parts) {
    if (!(spool::decode(state, parts) && ...)) throw Error("The partial capture's checkpoint is damaged.");
}

}  // namespace

Harvester::Harvester(TraceBuilder& builder, SpoolFolder folder)
    : m_sink(builder),
      m_folder(std::move(folder)),
      m_blobs(m_sink, m_folder.path()),
      m_checkpoints(m_folder.path()) {}

Bytes Harvester::state() {
    Bytes bytes = spool::encode(m_sink);
    spool::encodeInto(bytes, m_blobs);
    for (const auto& [name, process] : m_processes) {
        spool::encodeInto(bytes, name);
        spool::encodeInto(bytes, process.reader != nullptr);
        if (!process.reader) continue;
        spool::encodeInto(bytes, process.reader->positions());
        spool::encodeInto(bytes, process.dropped);
        spool::encodeInto(bytes, process.decoder);
    }
    return bytes;
}

void Harvester::restore(ByteView checkpoint) {
    m_lastSeenRunning = m_checkpoints.loadTime();
    const Bytes saved = m_checkpoints.load(checkpoint).value_or(Bytes());
    ByteView state = saved;
    decodeState(state, m_sink, m_blobs);
    while (!state.empty()) {
        std::string name;
        bool unfinished = false;
        decodeState(state, name, unfinished);
        if (name.find('/') != std::string::npos) throw Error("The partial capture's checkpoint is damaged.");
        Process& process = m_processes.try_emplace(name, m_sink, m_blobs).first->second;
        if (!unfinished) continue;
        spool::ProcessReader::Positions positions;
        decodeState(state, positions, process.dropped, process.decoder);
        openReader(name, process, std::move(positions));
        if (!process.reader) finish(process);
    }
}

void Harvester::openReader(const std::string& name, Process& process,
                           spool::ProcessReader::Positions positions) {
    try {
        process.reader =
            std::make_unique<spool::ProcessReader>(m_folder.processPath(name), std::move(positions));
    } catch (const Error&) {
        m_sink.lose(kUnreadable);
        m_sink.warn("A process's file in the spool could not be read, so its records are missing.");
    }
}

void Harvester::findNewProcesses() {
    for (const std::string& name : m_folder.processFiles()) {
        const auto [entry, isNew] = m_processes.try_emplace(name, m_sink, m_blobs);
        if (!isNew) continue;
        Process& process = entry->second;
        openReader(name, process, {});
        if (!process.reader) continue;
        process.decoder.start(process.reader->pid(), process.reader->name());
        // Thousands of short processes may be waiting, each of which would hold a descriptor.
        if (process.reader->writerIsGone()) read(process, kMaxTime);
    }
}

bool Harvester::read(Process& process, Time horizon) {
    spool::ProcessReader& reader = *process.reader;
    const bool gone = reader.writerIsGone();
    const bool caughtUp = reader.read(gone ? kMaxTime : horizon, kBytesAtATime,
                                      [&](const spool::Record& record) { process.decoder.take(record); });
    if (reader.dropped() > process.dropped) {
        m_sink.lose(kDropped, reader.dropped() - std::exchange(process.dropped, reader.dropped()));
    }
    m_sink.lose(kUnreadable,
                reader.damagedChunks() - std::exchange(process.damagedChunks, reader.damagedChunks()));
    if (caughtUp) process.readUpTo = horizon;
    if (gone && caughtUp) finish(process);
    return caughtUp;
}

bool Harvester::read(Time horizon) {
    findNewProcesses();
    bool caughtUp = true;
    for (auto& [name, process] : m_processes) {
        if (process.reader) caughtUp &= read(process, horizon);
    }
    return caughtUp;
}

void Harvester::finish(Process& process) {
    process.decoder.finish(m_lastSeenRunning.value_or(spool::now()));
    process.reader.reset();
}

bool Harvester::holdsMuch() const {
    const std::size_t many = std::max(kManySpentChunks, m_stateBytes / spool::kChunkSize);
    for (const auto& [name, process] : m_processes) {
        if (process.reader && process.reader->spentChunks() >= many) return true;
    }
    return m_blobs.spentBytes() >= kManySpentBytes;
}

void Harvester::flushIfDue(Time now) {
    const Time interval = std::max(kFlushInterval, static_cast<Time>(m_stateBytes) * kIntervalPerStateByte);
    if (now - m_lastFlush >= interval || holdsMuch()) return flush();
    const bool hasMany = m_sink.counts.events() - m_publishedEvents >= kManyEvents;
    if (now - m_lastPublished >= (hasMany ? kPublishManyAfter : kPublishFewAfter)) publish();
}

void Harvester::publish() {
    for (auto& [name, process] : m_processes) {
        if (process.reader) process.decoder.preparePublishing(process.readUpTo);
    }
    m_sink.builder.publish();
    m_lastPublished = spool::now();
    m_publishedEvents = m_sink.counts.events();
}

void Harvester::flush() {
    for (auto& [name, process] : m_processes) {
        if (process.reader) process.decoder.prepareFlush();
    }
    publish();
    m_lastFlush = m_lastPublished;
    // After a failed write, the spool and the last checkpoint are all that holds the rest.
    TraceBuilder& builder = m_sink.builder;
    if (!builder.failure().empty()) return;
    const Bytes current = state();
    m_stateBytes = current.size();
    builder.flush(m_checkpoints.save(current));
    if (!builder.failure().empty()) return;
    m_checkpoints.saveTime(m_lastSeenRunning.value_or(m_lastFlush));
    m_blobs.removeSpent();
    std::erase_if(m_processes, [&](const auto& entry) {
        if (entry.second.reader) entry.second.reader->recycle();
        return !entry.second.reader && ::unlink(m_folder.processPath(entry.first).c_str()) == 0;
    });
}

void Harvester::addClosingWarnings() {
    const Counts& counts = m_sink.counts;
    CaptureInfo& info = m_sink.builder.info();
    m_sink.lose(kDropped, m_folder.dropsWithoutFile());
    if (info.losses.contains(kDropped)) {
        info.warnings.emplace_back(
            "The spool had no room for some records; name a larger disk with --spool-dir.");
    } else if (counts.deliberateCalls == 0 && counts.events() == counts.calls && info.losses.empty()) {
        if (counts.pauses > 0) {
            info.warnings.emplace_back(
                "Recording was off whenever the program used the GPU; check --delay, --duration, --range and "
                "--paused, and the program's own calls to stop the profiler.");
        } else if (counts.recorderWarnings == 0) {
            info.warnings.emplace_back(
                "The program made no GPU call; check that it uses HIP, OpenCL or CUDA, links HIP and OpenCL "
                "dynamically, and passes its environment on to the programs that it starts.");
        }
    }
    if (counts.excludedCalls > 0) {
        info.warnings.push_back(
            fmt::format("--exclude left out {}.", formatCount(counts.excludedCalls, "call")));
    }
    if (counts.skippedDumps > 0) {
        info.warnings.push_back(fmt::format("{} could not be dumped; 'lanescope args' says why for each.",
                                            formatCount(counts.skippedDumps, "launch", "launches")));
    }
}

void Harvester::waitForWritersToGo() {
    findNewProcesses();
    const Time deadline = spool::now() + kLingeringLock;
    for (const auto& [name, process] : m_processes) {
        while (process.reader && !process.reader->writerIsGone() && spool::now() < deadline) ::usleep(1000);
    }
}

CollectedCapture Harvester::finish() {
    waitForWritersToGo();
    for (const Time horizon = spool::now(); !read(horizon);) {
        if (holdsMuch()) flush();
    }
    for (auto& [name, process] : m_processes) {
        if (!process.reader) continue;
        m_sink.warn(fmt::format(
            "Process {} was still running when the program ended, and is recorded only until then.",
            process.reader->pid()));
        finish(process);
    }
    // Should this collector die while it writes the index, another finds nothing more to do.
    flush();

    addClosingWarnings();
    CaptureInfo& info = m_sink.builder.info();
    info.spoolFolder.clear();
    const Counts& counts = m_sink.counts;
    CollectedCapture capture{.processes = counts.processes,
                             .calls = counts.calls,
                             .kernels = counts.kernels,
                             .copies = counts.copies,
                             .commands = counts.commands,
                             .markers = counts.markers,
                             .pauses = counts.pauses,
                             .dumpedLaunches = counts.dumpedLaunches,
                             .untimed = counts.untimed,
                             .warnings = info.warnings};
    for (const auto& [cause, count] : info.losses) capture.lost += count;
    m_sink.builder.finish();
    m_folder.remove();
    return capture;
}

}  // namespace lanescope::collector
