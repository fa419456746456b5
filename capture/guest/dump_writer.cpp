#include "capture/guest/dump_writer.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <unordered_map>

#include "capture/guest/process.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {
namespace {

/// Dumping is quicker than compressing, so beyond this it lets the collector catch up.
constexpr std::uint64_t kMaxBacklog = std::uint64_t{2} << 30;
/// Even if its only pointer is at its start, an allocation of this size is taken for a pool.
constexpr std::uint64_t kPoolSize = 256 << 20;
constexpr std::uint64_t kLargestWindow = 256 << 20;

const std::string& spoolFolder() {
    return spool::recording()->folder;
}

std::atomic_ref<std::uint64_t> spentBudget() {
    static constinit std::uint64_t ofThisProcess = 0;
    const auto& control = spool::recording()->control;
    return std::atomic_ref(control ? control->dumpedBytes() : ofThisProcess);
}

std::uint64_t budgetLeft() {
    const std::uint64_t budget = spool::recording()->settings.dumpBudget;
    return budget - std::min(budget, spentBudget().load());
}

ContentHash keyOf(const ChunkSurvey& survey) {
    return std::bit_cast<ContentHash>(survey.hash);
}

}  // namespace

OverBudget::OverBudget() : Error("its memory did not fit in what was left of the --dump-budget") {
    static constinit bool warned = false;
    if (std::exchange(warned, true)) return;
    warn("Some launches did not fit in the budget for dumps, " +
         std::to_string(spool::recording()->settings.dumpBudget >> 20) +
         " MiB; raise it with --dump-budget, or choose fewer with --dump=REGEX and --launches.");
}

/// Only the thread that holds the gate uses it.
struct DumpWriter::History {
    Hashes sent;
    /// From the device's hash of a chunk to the capture's.
    std::unordered_map<ContentHash, ContentHash, ContentHash::Hasher> surveyed;
    /// The addresses and sizes of regions that did not fit, and would take long to measure again.
    std::set<std::pair<std::uint64_t, std::uint64_t>> tooLarge;
    /// Blobs that the collector may not have taken yet, with their sizes.
    std::deque<std::pair<spool::BlobId, std::uint64_t>> backlog;
    std::uint64_t backlogBytes = 0;

    /// False if the collector has taken none since the last time.
    bool forgetTakenBlobs() {
        const std::size_t before = backlog.size();
        while (!backlog.empty() &&
               ::access(spool::blobPath(spoolFolder(), backlog.front().first).c_str(), F_OK) != 0) {
            backlogBytes -= backlog.front().second;
            backlog.pop_front();
        }
        return backlog.size() < before;
    }
};

DumpWriter::DumpWriter() : m_history(immortal<History>()), m_file(spoolFolder()) {
    // The collector may read a child's records before its parent's.
    whenForked([] { immortal<History>().sent.clear(); });
    waitForCollector();
}

DumpWriter::~DumpWriter() {
    spentBudget() -= m_charged;
}

/// Gives up on a collector that takes nothing for a minute.
void DumpWriter::waitForCollector() {
    constexpr Time kPatience = 60'000'000'000;
    m_history.forgetTakenBlobs();
    for (Time lastProgress = spool::now(); m_history.backlogBytes > kMaxBacklog;) {
        if (m_history.forgetTakenBlobs()) {
            lastProgress = spool::now();
        } else if (!spool::isCollectorAlive(spoolFolder())) {
            throw Error("the collector has died, and the spool holds as much as it may");
        } else if (spool::now() - lastProgress > kPatience) {
            m_history.backlog.clear();
            m_history.backlogBytes = 0;
        } else {
            ::usleep(10'000);
        }
    }
}

bool DumpWriter::isSent(const ContentHash& hash) const {
    return m_history.sent.contains(hash) || m_added.contains(hash);
}

std::optional<ContentHash> DumpWriter::sentAs(const ChunkSurvey* survey) const {
    const auto known = survey ? m_history.surveyed.find(keyOf(*survey)) : m_history.surveyed.end();
    return known != m_history.surveyed.end() && isSent(known->second) ? std::optional(known->second)
                                                                      : std::nullopt;
}

void DumpWriter::add(const RegionContents& contents, Reach* reach) {
    const auto isScanned = [&](std::uint64_t chunk) { return reach && contents.mayHoldPointers(chunk); };
    RegionContents::Reader reader(
        contents, [&](std::uint64_t chunk) { return isScanned(chunk) || !sentAs(contents.surveyOf(chunk)); });
    for (std::uint64_t chunk = 0; chunk < contents.chunkCount(); ++chunk) {
        if (isScanned(chunk)) reach->scan(reader.chunk(chunk), sizeof(std::uint64_t));
        const ChunkSurvey* survey = contents.surveyOf(chunk);
        std::optional<ContentHash> hash = sentAs(survey);
        if (!hash) hash = ContentHash::ofChunk(reader.chunk(chunk));
        if (survey) m_history.surveyed[keyOf(*survey)] = *hash;

        const ByteView bytes = isSent(*hash) ? ByteView() : reader.chunk(chunk);
        if (bytes.size() > budgetLeft()) throw OverBudget();
        spentBudget() += bytes.size();
        m_charged += bytes.size();
        if (!bytes.empty()) m_added.insert(*hash);
        const spool::ChunkHead head{hash->low, hash->high, bytes.size()};
        m_heads.insert(m_heads.end(), spool::bytesOf(head).begin(), spool::bytesOf(head).end());
        if (!bytes.empty()) write(bytes);
    }
    m_regions.push_back(contents.region());
}

void DumpWriter::write(ByteView chunk) {
    if (!m_file.write(m_heads) || !m_file.write(chunk))
        throw Error("the spool has no room for it; name a larger disk with --spool-dir");
    m_heads.clear();
}

bool DumpWriter::fits(const RegionContents& contents) const {
    const spool::DumpedRegion& region = contents.region();
    const std::uint64_t room = budgetLeft();
    if (region.size <= room) return true;
    if (m_history.tooLarge.contains({region.address, region.size})) return false;
    Hashes fresh;
    std::uint64_t cost = 0;
    RegionContents::Reader reader(contents, [&](std::uint64_t chunk) { return !contents.surveyOf(chunk); });
    for (std::uint64_t chunk = 0; chunk < contents.chunkCount() && cost <= room; ++chunk) {
        const ChunkSurvey* survey = contents.surveyOf(chunk);
        const ContentHash hash = survey ? keyOf(*survey) : ContentHash::ofChunk(reader.chunk(chunk));
        if (!sentAs(survey) && !isSent(hash) && fresh.insert(hash).second) cost += contents.sizeOf(chunk);
    }
    if (cost > room && region.size >= kPoolSize) m_history.tooLarge.emplace(region.address, region.size);
    return cost <= room;
}

void DumpWriter::addWhatFits(const RegionContents& contents, const std::set<std::uint64_t>& pointers,
                             Reach* reach) {
    if (fits(contents)) return add(contents, reach);
    const spool::DumpedRegion& region = contents.region();
    const bool isPool = !pointers.empty() && !isNamedByHandle(region.kind) &&
                        (*pointers.rbegin() != 0 || region.size >= kPoolSize);
    // The output, and later launches, need room too.
    const std::uint64_t length =
        isPool ? std::min(kLargestWindow, budgetLeft() / 4 / pointers.size()) / kBlobChunkSize : 0;
    if (length == 0) throw OverBudget();
    std::vector<std::pair<std::uint64_t, std::uint64_t>> windows;
    for (const std::uint64_t pointer : pointers) {
        const std::uint64_t first = std::min(pointer, region.size - 1) / kBlobChunkSize;
        if (windows.empty() || windows.back().second < first) windows.emplace_back(first, first);
        windows.back().second = first + length;
    }
    for (const auto& [first, end] : windows) add(contents.window(first, end), reach);
    static constinit bool warned = false;
    if (!std::exchange(warned, true))
        warn(
            "An allocation did not fit in the --dump-budget, so dumps hold only the parts of it that "
            "pointers lead to.");
}

spool::BlobId DumpWriter::finish() {
    write({});
    m_history.backlogBytes += m_file.size();
    return m_history.backlog.emplace_back(m_file.finish(), m_file.size()).first;
}

void DumpWriter::commit() {
    m_history.sent.merge(m_added);
    m_charged = 0;
}

}  // namespace lanescope::guest
