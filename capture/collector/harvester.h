#pragma once

// Reads every process's file of one spool into one capture.
//
// Nothing leaves the spool before the capture holds it: a flush stores the capture together with how far each
// file was read, and only then are chunks recycled and files removed. So whenever the collector dies, the
// last checkpoint and the spool hold every record exactly once.

#include <map>
#include <memory>

#include "capture/collector/checkpoint_store.h"
#include "capture/collector/collector.h"
#include "capture/collector/process_decoder.h"
#include "capture/collector/spool_folder.h"

namespace lanescope::collector {

class Harvester {
public:
    Harvester(TraceBuilder& builder, SpoolFolder folder);

    const SpoolFolder& folder() const { return m_folder; }
    void saveSourceFiles() { m_blobs.saveSourceFiles(); }
    void passNoticesTo(std::function<void(const std::string&)> notify) { m_sink.notify = std::move(notify); }
    void answerWith(TypeAnswers& answers) { m_sink.typeAnswers = &answers; }

    /// Carries on from what an earlier harvester flushed. Throws Error.
    void restore(ByteView checkpoint);

    /// Reads a bounded amount of what is older than `horizon`. False if there is more.
    bool read(Time horizon);
    void flush();
    /// Flushes now and then, and between that stores what is new for those who watch the capture grow.
    void flushIfDue(Time now);
    /// Reads the rest, finishes the capture and removes the spool. Throws Error if the capture cannot be
    /// written.
    CollectedCapture finish();

private:
    struct Process {
        Process(Sink& sink, BlobImporter& blobs) : decoder(sink, blobs) {}

        ProcessDecoder decoder;
        /// Null once the process has been read to its end.
        std::unique_ptr<spool::ProcessReader> reader;
        /// The last horizon that it was read up to.
        Time readUpTo = 0;
        /// What has been counted as lost so far.
        std::uint64_t dropped = 0;
        std::uint64_t damagedChunks = 0;
    };

    void findNewProcesses();
    void waitForWritersToGo();
    void openReader(const std::string& name, Process& process, spool::ProcessReader::Positions positions);
    bool read(Process& process, Time horizon);
    void finish(Process& process);
    /// Whether much of the spool waits for flush() to give it back.
    bool holdsMuch() const;
    void publish();
    Bytes state();
    void addClosingWarnings();

    Sink m_sink;
    SpoolFolder m_folder;
    BlobImporter m_blobs;
    CheckpointStore m_checkpoints;
    /// A flush costs as much as its state is large, so a large one makes flushes rarer.
    std::size_t m_stateBytes = 0;
    Time m_lastFlush = 0;
    Time m_lastPublished = 0;
    std::uint64_t m_publishedEvents = 0;
    /// By the name of the file.
    std::map<std::string, Process> m_processes;
    /// In a recovery, when the earlier collector last saw its processes run. The clock tells nothing of them.
    std::optional<Time> m_lastSeenRunning;
};

}  // namespace lanescope::collector
