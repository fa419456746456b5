#include "capture/collectives/collective_replay.h"

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <thread>

#include "capture/collectives/rank_device.h"
#include "capture/collectives/rendezvous.h"
#include "core/base/communicator_ids.h"
#include "core/base/text.h"
#include "core/collectives/wording.h"
#include "core/trace/job_properties.h"

namespace lanescope::collectives {
namespace {

/// The library's calls cannot be interrupted, so another thread watches them.
class Watchdog {
public:
    Watchdog(const Job& job, const ReplaySettings& settings)
        : m_thread([this, &job, &settings](const std::stop_token& stop) {
              std::unique_lock lock(m_mutex);
              for (std::uint64_t seen = 0; !stop.stop_requested(); seen = m_beats) {
                  m_wake.wait_for(lock, stop, settings.patience, [] { return false; });
                  if (m_beats != seen || stop.stop_requested()) continue;
                  const std::uint32_t operation = m_operation;
                  settings.giveUp(fmt::format(
                      "The replay has stood still for {}, {}; if it is only slow, raise --timeout.",
                      formatDuration(settings.patience.count()),
                      operation == kNone ? "while making its communicators"
                                         : "at or before " + titleOf(job, job.operations[operation])));
              }
          }) {}

    void beat(std::uint32_t operation) {
        m_operation = operation;
        ++m_beats;
    }

private:
    std::atomic<std::uint64_t> m_beats = 0;
    std::atomic<std::uint32_t> m_operation = kNone;
    std::mutex m_mutex;
    std::condition_variable_any m_wake;
    std::jthread m_thread;
};

template <typename Item>
std::string packed(const std::vector<Item>& items) {
    return std::string(asText(std::as_bytes(std::span(items))));
}

template <typename Item>
std::vector<Item> unpacked(const std::string& bytes) {
    std::vector<Item> items(bytes.size() / sizeof(Item));
    if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(Item));
    return items;
}

/// The same in all processes of one launch of one job.
std::string keyOf(const Job& job) {
    std::uint64_t key = childCommunicatorId(job.callCount, job.communicators.front().id, job.size);
    for (const char* name : {"PMIX_NAMESPACE", "SLURM_JOB_ID", "SLURM_STEP_ID", "MASTER_PORT"}) {
        const char* value = std::getenv(name);
        // Under torchrun, the outer launcher's may differ between machines.
        if (!value || (std::getenv("RANK") && std::string_view(name) != "MASTER_PORT")) continue;
        for (const char letter : std::string_view(value)) key = childCommunicatorId(key, 0, letter);
    }
    return fmt::format("{:016x}", key);
}

Api apiOf(const Trace& trace) {
    const auto isOfHip = [](const Track& track) {
        const auto api = track.properties.find(property::kApi);
        return (api != track.properties.end() && api->second == toText(Api::Hip)) ||
               track.properties.contains(property::kLogLayout);
    };
    return std::ranges::any_of(trace.tracks(), isOfHip) ? Api::Hip : Api::Cuda;
}

void chooseDevice(const runtimes::Runtime& runtime, const ReplaySettings& settings) {
    const auto count = static_cast<std::uint64_t>(
        runtime.countDevices("; put 'lanescope emulate --' before the command for the emulated one"));
    if (settings.device >= count)
        throw Error(
            fmt::format("There is no device {}; this machine has {}.", settings.device.value_or(0), count));
    const unsigned local = settings.place ? settings.place->localRank.value_or(settings.place->rank) : 0;
    runtime.useDevice(static_cast<int>(settings.device.value_or(local % count)));
}

/// What a rank tells rank 0 of one of its calls. The last is of the whole run, and has no operation.
struct Measured {
    std::uint64_t operation = kNone;
    double seconds = 0;
    double share = 0;
};

class Player {
public:
    Player(const Job& job, const ReplayPlan& plan, const CollectivesLibrary& library,
           const ReplaySettings& settings)
        : m_job(job),
          m_plan(plan),
          m_library(library),
          m_device(library.runtime(), plan.memory),
          m_watchdog(job, settings) {}

    /// All ranks make them in one order, and so cannot wait in a circle.
    void join(const std::vector<UniqueId>& ids) {
        for (const auto& [communicator, rank] : m_plan.seats) {
            m_watchdog.beat(kNone);
            m_handles[communicator] =
                m_library.join(ids.at(communicator), m_job.communicators[communicator].size, rank);
        }
    }

    std::vector<Measured> measure(std::uint64_t runs) {
        std::vector<double> seconds(m_plan.batches.size());
        // The library connects to a peer when it first needs it.
        run(seconds);
        std::ranges::fill(seconds, 0);
        const auto start = std::chrono::steady_clock::now();
        for (std::uint64_t count = 0; count < runs; ++count) run(seconds);
        const std::chrono::duration<double> total = std::chrono::steady_clock::now() - start;

        std::vector<Measured> measured;
        for (std::size_t index = 0; index < seconds.size(); ++index) {
            BatchBytes bytes;
            for (const PlannedCall& it : m_plan.batches[index])
                bytes.add(it.call, m_job.communicators[it.communicator].size);
            for (const PlannedCall& it : m_plan.batches[index])
                measured.push_back({it.operation, seconds[index] / static_cast<double>(runs),
                                    bytes.shareOf(it.call, m_job.communicators[it.communicator].size)});
        }
        measured.push_back({.seconds = total.count() / static_cast<double>(runs)});
        return measured;
    }

    void leave() {
        for (const auto& [communicator, handle] : m_handles) {
            m_watchdog.beat(kNone);
            m_library.leave(handle);
        }
    }

private:
    void submit(const std::vector<PlannedCall>& batch) const {
        if (batch.size() > 1) m_library.startGroup();
        for (const PlannedCall& it : batch) {
            m_library.issue(it, {m_handles.at(it.communicator), m_job.communicators[it.communicator].size,
                                 m_plan.seats.at(it.communicator), m_device.stream(it.call.stream),
                                 m_device.memory(it.call.stream)});
        }
        if (batch.size() > 1) m_library.endGroup();
    }

    void run(std::vector<double>& seconds) {
        for (std::size_t index = 0; index < m_plan.batches.size(); ++index) {
            const std::vector<PlannedCall>& batch = m_plan.batches[index];
            m_watchdog.beat(batch.front().operation);
            const std::size_t stream = batch.front().call.stream;
            std::set<std::uint32_t> shared;
            for (const PlannedCall& it : batch) {
                if (m_plan.onSeveralStreams.contains(it.communicator)) shared.insert(it.communicator);
            }
            for (const std::uint32_t communicator : shared)
                m_device.waitForCommunicator(communicator, stream);
            m_device.time(stream, seconds[index], [&] { submit(batch); });
            for (const std::uint32_t communicator : shared)
                m_device.releaseCommunicator(communicator, stream);
        }
        while (m_device.finishOldest()) m_watchdog.beat(m_plan.batches.back().front().operation);
    }

    const Job& m_job;
    const ReplayPlan& m_plan;
    const CollectivesLibrary& m_library;
    RankDevice m_device;
    std::map<std::uint32_t, Handle> m_handles;
    Watchdog m_watchdog;
};

ReplayTimes sumUp(const Job& job, const std::vector<std::string>& ofRanks) {
    ReplayTimes times{.seconds = std::vector<double>(job.operations.size()),
                      .ownSeconds = std::vector<double>(job.operations.size())};
    for (const std::string& bytes : ofRanks) {
        for (const Measured& it : unpacked<Measured>(bytes)) {
            if (it.operation >= job.operations.size()) {
                times.totalSeconds = std::max(times.totalSeconds, it.seconds);
                continue;
            }
            times.seconds[it.operation] += it.seconds / job.operations[it.operation].callCount;
            times.ownSeconds[it.operation] += it.seconds * it.share / job.operations[it.operation].callCount;
        }
    }
    return times;
}

}  // namespace

std::optional<ReplayTimes> replayCollectives(const Trace& trace, const JobReport& report,
                                             const ReplaySettings& settings) {
    const Job& job = report.job;
    if (settings.place && !settings.place->size)
        throw Error("The launcher does not say how many processes it has started; set WORLD_SIZE and RANK.");
    requireReplayable(report, settings.place ? settings.place->size.value_or(1) : 1);
    const std::uint32_t rank = settings.place ? settings.place->rank : 0;
    if (rank >= job.size)
        throw Error(fmt::format("This process has the rank {}, and the job has only {}.", rank,
                                formatCount(job.size, "rank")));
    const ReplayPlan plan = planReplay(trace, job, rank);

    const CollectivesLibrary library(settings.library, apiOf(trace));
    chooseDevice(library.runtime(), settings);
    Rendezvous rendezvous(settings.rendezvous, keyOf(job), rank, job.size, settings.patience);
    std::vector<UniqueId> ids;
    while (rank == 0 && ids.size() < job.communicators.size()) ids.push_back(library.makeId());
    ids = unpacked<UniqueId>(rendezvous.share(packed(ids)));

    std::vector<Measured> measured;
    {
        Player player(job, plan, library, settings);
        try {
            player.join(ids);
            measured = player.measure(settings.runs);
            player.leave();
        } catch (const Error& error) {
            // Freeing the memory would wait for kernels that may never end.
            settings.giveUp(error.what());
        }
    }
    const std::vector<std::string> ofRanks = rendezvous.gather(packed(measured));
    if (rank != 0) return std::nullopt;
    ReplayTimes times = sumUp(job, ofRanks);
    times.library = library.title();
    return times;
}

}  // namespace lanescope::collectives
