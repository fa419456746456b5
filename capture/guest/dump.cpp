#include "capture/guest/dump.h"

#include <cxxabi.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>

#include "capture/guest/dump_gate.h"
#include "capture/guest/handle.h"
#include "capture/guest/process.h"
#include "capture/guest/reach.h"
#include "capture/spool/blob_file.h"
#include "capture/spool/guest.h"
#include "capture/spool/name_pattern.h"
#include "core/base/error.h"

namespace lanescope::guest {
namespace {

using spool::DumpedRegion;

constexpr Time kSecond = 1'000'000'000;
/// For work that has been seen to wait for the host.
constexpr Time kBriefWait = kSecond / 20;
constexpr std::size_t kPieceSize = 8U << 20;
/// Dumping is quicker than compressing, so beyond this it lets the collector catch up.
constexpr std::uint64_t kMaxBacklog = std::uint64_t{2} << 30;
/// Smaller numbers are not addresses.
constexpr std::uint64_t kLowestAddress = std::uint64_t{1} << 16;

/// Only the thread that holds the gate uses it.
struct Dumper {
    spool::DumpRecord record;
    std::vector<DumpedRegion> regions;
    std::unique_ptr<DumpTarget> target;
    std::uint32_t kernel = 0;
    /// Kernels that once outlasted their wait. They are not waited for long again.
    std::set<std::uint32_t> waitingKernels;
    /// The last wait ran out, and whatever held it up is probably still there.
    bool stalled = false;
    /// Blobs that the collector may not have taken yet, with their sizes.
    std::deque<std::pair<spool::BlobId, std::uint64_t>> backlog;
    std::uint64_t backlogBytes = 0;
};

/// The ticket of the call whose dump is half done.
constinit std::atomic<Ticket> dumpingCall = 0;
constinit std::atomic<bool> streamWaitsForHost = false;

const std::string& spoolFolder() {
    return spool::recording()->folder;
}

bool sharesMemory(const std::vector<DumpedRegion>& reachable) {
    return std::ranges::any_of(reachable, [](const DumpedRegion& region) {
        return region.kind == MemoryKind::Host || region.kind == MemoryKind::Managed ||
               region.kind == MemoryKind::Svm;
    });
}

/// How long a kernel may run before it is taken to be waiting for the host.
Time waitLimit(const DumpTarget& target, const std::vector<DumpedRegion>& reachable) {
    if (const char* seconds = std::getenv("LANESCOPE_DUMP_WAIT")) {
        return static_cast<Time>(std::clamp(std::strtod(seconds, nullptr), 0.0, 1e6) * kSecond);
    }
    // Emulated kernels are slow, and one can hardly wait for the host unless they share memory.
    return target.isEmulated() && !sharesMemory(reachable) ? 600 * kSecond : 30 * kSecond;
}

bool waitForQuiet(Dumper& dumper) {
    Time limit = waitLimit(*dumper.target, {});
    if (streamWaitsForHost) limit = std::min(limit, 2 * kSecond);
    if (dumper.stalled) limit = std::min(limit, kBriefWait);
    dumper.stalled = !waitForOtherCalls(limit) || !dumper.target->waitUntilIdle(limit);
    if (!dumper.stalled) streamWaitsForHost = false;
    return !dumper.stalled;
}

bool waitForKernel(Dumper& dumper) {
    if (dumper.waitingKernels.contains(dumper.kernel)) return dumper.target->waitUntilIdle(kBriefWait);
    const Time limit = waitLimit(*dumper.target, dumper.regions);
    const Time silent = sharesMemory(dumper.regions) ? std::min(limit / 2, 3 * kSecond) : limit;
    if (dumper.target->waitUntilIdle(silent)) return true;
    if (silent < limit) {
        spool::store(spool::NoticeRecord{"Launch " + std::to_string(launchesSoFar()) +
                                         " is still running, and may be waiting for the host; " +
                                         "--dump holds the program up for at most " +
                                         std::to_string((limit + kSecond - 1) / kSecond) +
                                         " s (LANESCOPE_DUMP_WAIT) to save its output."});
        if (dumper.target->waitUntilIdle(limit - silent)) return true;
    }
    dumper.waitingKernels.insert(dumper.kernel);
    return false;
}

/// False if the collector has taken none since the last time.
bool forgetTakenBlobs(Dumper& dumper) {
    const std::size_t before = dumper.backlog.size();
    while (!dumper.backlog.empty() &&
           ::access(spool::blobPath(spoolFolder(), dumper.backlog.front().first).c_str(), F_OK) != 0) {
        dumper.backlogBytes -= dumper.backlog.front().second;
        dumper.backlog.pop_front();
    }
    return dumper.backlog.size() < before;
}

/// Gives up on a collector that takes nothing for a minute.
void waitForCollector(Dumper& dumper) {
    forgetTakenBlobs(dumper);
    for (Time lastProgress = spool::now(); dumper.backlogBytes > kMaxBacklog;) {
        if (forgetTakenBlobs(dumper)) {
            lastProgress = spool::now();
        } else if (!spool::isCollectorAlive(spoolFolder())) {
            throw Error("the collector has died, and the spool holds as much as it may");
        } else if (spool::now() - lastProgress > 60 * kSecond) {
            dumper.backlog.clear();
            dumper.backlogBytes = 0;
        } else {
            ::usleep(10'000);
        }
    }
}

/// Copies the regions to one blob. With `reach`, which owns them, it also follows the pointers in them.
/// Throws Error with a reason that can follow "because".
spool::BlobId saveContents(Dumper& dumper, const std::vector<DumpedRegion>& regions, Reach* reach) {
    waitForCollector(dumper);
    spool::BlobFile file(spoolFolder());
    const auto buffer = std::make_unique_for_overwrite<std::byte[]>(kPieceSize);
    for (std::size_t i = 0; i < regions.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): growing moves it
        const DumpedRegion region = regions[i];
        for (std::uint64_t done = 0; done < region.size;) {
            std::span piece(buffer.get(), std::min<std::uint64_t>(kPieceSize, region.size - done));
            piece = piece.first(dumper.target->read(region, done, piece));
            if (piece.empty()) throw Error("the runtime could not copy memory that it can reach");
            if (reach && region.kind != MemoryKind::Image) reach->scan(piece, sizeof(std::uint64_t));
            if (!file.write(piece))
                throw Error("the spool has no room for it; name a larger disk with --spool-dir");
            done += piece.size();
        }
    }
    dumper.backlogBytes += file.size();
    return dumper.backlog.emplace_back(file.finish(), file.size()).first;
}

/// The kernel's own variables are among it, in place of any that the program has looked up.
Regions knownMemory(Api api, DumpTarget& target, const std::vector<DumpedRegion>& fixed, ByteView arguments) {
    Regions known = liveAllocations(api);
    for (const DumpedRegion& variable : fixed) {
        if (variable.kind != MemoryKind::Global) continue;
        known.erase(known.lower_bound(variable.address), known.lower_bound(variable.address + variable.size));
        known[variable.address] = {variable};
    }
    for (std::size_t at = 0; at + sizeof(std::uint64_t) <= arguments.size(); at += sizeof(std::uint64_t)) {
        const auto word = valueAt<std::uint64_t>(&arguments[at]);
        if (word < kLowestAddress || findRegion(known, word)) continue;
        // It may come from a function that is newer than the recorder.
        if (const auto region = target.regionAround(word)) known.emplace(region->address, Region{*region});
    }
    return known;
}

void saveBefore(Dumper& dumper, Api api, ByteView arguments) {
    if (!waitForQuiet(dumper)) throw Error("earlier work did not finish, and may be waiting for the host");
    const std::vector<DumpedRegion> fixed = dumper.target->fixedRegions();
    const Regions known = knownMemory(api, *dumper.target, fixed, arguments);
    Reach reach(known);
    // A packed structure can hold a pointer at any offset.
    reach.scan(arguments, 1);
    for (const DumpedRegion& region : fixed) reach.add(region);
    dumper.record = {.before = saveContents(dumper, reach.regions(), &reach)};
    dumper.regions = std::move(reach.regions());
    dumper.record.regions = spool::storeBlob(spoolFolder(), spool::encode(dumper.regions));
}

void saveAfter(Dumper& dumper) {
    dumper.stalled = !waitForKernel(dumper);
    dumper.target->setRunning(false);
    if (dumper.stalled) throw Error("it did not finish in time; set LANESCOPE_DUMP_WAIT to more seconds");
    dumper.record.after = saveContents(dumper, dumper.regions, nullptr);
}

/// Whether `call` has a dump that is half done. If so, finishing it is now up to the caller.
bool takeOverDump(const Call& call) {
    if (dumpingCall.load(std::memory_order_relaxed) != call.ticket()) return false;
    dumpingCall = 0;
    return true;
}

}  // namespace

bool matchesDumpPattern(const std::string& mangledName) {
    const spool::Settings& settings = spool::recording()->settings;
    if (!settings.dump || settings.dumpPattern.empty()) return settings.dump;
    static const auto* const pattern = new spool::NamePattern(settings.dumpPattern);
    // Without the prefix, a name such as "f" would be read as a type.
    char* demangled = mangledName.starts_with("_Z")
                          ? abi::__cxa_demangle(mangledName.c_str(), nullptr, nullptr, nullptr)
                          : nullptr;
    const bool found = pattern->isFoundIn(demangled ? demangled : mangledName.c_str());
    std::free(demangled);
    return found;
}

bool isCollective(std::string_view mangledName) {
    for (const char* stem :
         {"ncclKernel", "ncclDevKernel", "rccl_main_kernel", "rcclGenericKernel", "mscclKernel"}) {
        if (mangledName.find(stem) != std::string_view::npos) return true;
    }
    return false;
}

bool isChosenForDump(const Call& call) {
    if (!call.holdsGate() || !call.isRecorded()) return false;
    const spool::Settings& settings = spool::recording()->settings;
    const std::uint64_t number = launchesSoFar() + call.kernels() - 1;
    return number >= settings.firstDumped && number <= settings.lastDumped;
}

void skipDump(std::string_view because, std::optional<std::uint32_t> part) {
    spool::store(spool::DumpRecord{
        .problem = "This launch was not dumped because " + std::string(because) + ".", .part = part});
}

void dumpBefore(Call& call, std::uint32_t kernel, ByteView arguments, std::unique_ptr<DumpTarget> target) {
    call.markDisturbed();
    auto& dumper = immortal<Dumper>();
    dumper.kernel = kernel;
    dumper.target = std::move(target);
    try {
        saveBefore(dumper, call.api(), arguments);
    } catch (const Error& error) {
        dumper.target.reset();
        return skipDump(error.what());
    }
    // Stored now, it outlives a kernel that ends the program.
    spool::store(dumper.record);
    dumpingCall = call.ticket();
    dumper.target->setRunning(true);
}

void dumpAfter(const Call& call) {
    if (!takeOverDump(call)) return;
    auto& dumper = immortal<Dumper>();
    try {
        saveAfter(dumper);
    } catch (const Error& error) {
        dumper.record.problem =
            std::string("The memory after a launch was not saved because ") + error.what() + ".";
    }
    dumper.target.reset();
    spool::store(dumper.record);
}

void cancelDump(const Call& call) {
    if (takeOverDump(call)) std::exchange(immortal<Dumper>().target, nullptr)->setRunning(false);
}

void noteWaitForHost() {
    streamWaitsForHost = true;
}

}  // namespace lanescope::guest
