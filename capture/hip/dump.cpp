#include "capture/hip/dump.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <set>

#include "capture/guest/lookup.h"
#include "capture/guest/process.h"
#include "capture/hip/device_memory.h"
#include "capture/guest/dump_gate.h"
#include "capture/hip/hooks.h"
#include "capture/hip/hsa_loader.h"
#include "capture/hip/runtime.h"
#include "capture/spool/blob_file.h"
#include "capture/spool/guest.h"
#include "core/base/error.h"
#include "hip_functions.h"

namespace lanescope::hip {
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
    int device = 0;
    std::uint32_t kernel = 0;
    /// Kernels that once outlasted their wait. They are not waited for long again.
    std::set<std::uint32_t> waitingKernels;
    /// The last wait ran out, and whatever held it up is probably still there.
    bool stalled = false;
    bool warnedOfVariables = false;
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

/// On the emulated GPU, a dumped launch runs in the order that its replay will take. So one whose result
/// depends on the order, by a race or by atomics, is debugged as it really ran.
void emulateInOrder(bool on) {
    if (!spool::recording()->settings.emulated) return;
    static void* const address = guest::systemDlsym()(RTLD_DEFAULT, "lanescope_emulator_run_in_order");
    if (address) reinterpret_cast<void (*)(bool)>(address)(on);
}

bool sharesMemory(const std::vector<DumpedRegion>& reachable) {
    return std::ranges::any_of(reachable, [](const DumpedRegion& region) {
        return region.kind == MemoryKind::Host || region.kind == MemoryKind::Managed;
    });
}

/// How long a kernel may run before it is taken to be waiting for the host.
Time waitLimit(const std::vector<DumpedRegion>& reachable) {
    if (const char* seconds = std::getenv("LANESCOPE_DUMP_WAIT")) {
        return static_cast<Time>(std::clamp(std::strtod(seconds, nullptr), 0.0, 1e6) * kSecond);
    }
    // Emulated kernels are slow, and one can hardly wait for the host unless they share memory.
    return spool::recording()->settings.emulated && !sharesMemory(reachable) ? 600 * kSecond : 30 * kSecond;
}

bool waitForQuiet(Dumper& dumper) {
    Time limit = waitLimit({});
    if (streamWaitsForHost) limit = std::min(limit, 2 * kSecond);
    if (dumper.stalled) limit = std::min(limit, kBriefWait);
    dumper.stalled = !guest::waitForOtherCalls(limit) || !waitUntilIdle(limit);
    if (!dumper.stalled) streamWaitsForHost = false;
    return !dumper.stalled;
}

bool waitForKernel(Dumper& dumper) {
    if (dumper.waitingKernels.contains(dumper.kernel)) return waitUntilIdle(kBriefWait);
    const Time limit = waitLimit(dumper.regions);
    const Time silent = sharesMemory(dumper.regions) ? std::min(limit / 2, 3 * kSecond) : limit;
    if (waitUntilIdle(silent)) return true;
    if (silent < limit) {
        spool::store(spool::NoticeRecord{"Launch " + std::to_string(guest::launchesSoFar()) +
                                         " is still running, and may be waiting for the host; " +
                                         "--dump holds the program up for at most " +
                                         std::to_string((limit + kSecond - 1) / kSecond) +
                                         " s (LANESCOPE_DUMP_WAIT) to save its output."});
        if (waitUntilIdle(limit - silent)) return true;
    }
    dumper.waitingKernels.insert(dumper.kernel);
    return false;
}

/// Gives up on a collector that takes nothing for a minute.
void waitForCollector(Dumper& dumper) {
    for (Time lastProgress = spool::now(); dumper.backlogBytes > kMaxBacklog;) {
        const auto [blob, size] = dumper.backlog.front();
        if (::access(spool::blobPath(spoolFolder(), blob).c_str(), F_OK) != 0) {
            dumper.backlog.pop_front();
            dumper.backlogBytes -= size;
            lastProgress = spool::now();
        } else if (spool::now() - lastProgress > 60 * kSecond) {
            dumper.backlog.clear();
            dumper.backlogBytes = 0;
        } else {
            ::usleep(10'000);
        }
    }
}

/// Follows pointers: every word that falls within an allocation is taken for one.
class Reach {
public:
    explicit Reach(const Regions& known) : m_known(known) {
        if (known.empty()) return;
        m_lowest = known.begin()->first;
        m_span = known.rbegin()->first + known.rbegin()->second.size - m_lowest;
    }

    void add(const DumpedRegion& region) {
        if (m_seen.insert(region.address).second) m_regions.push_back(region);
    }

    void scan(ByteView bytes, std::size_t step) {
        for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size(); at += step) {
            const auto word = valueAt<std::uint64_t>(&bytes[at]);
            if (word - m_lowest > m_span) continue;
            if (const Region* region = findRegion(m_known, word)) addWithNeighbours(*region);
        }
    }

    /// It grows as more is scanned.
    std::vector<DumpedRegion>& regions() { return m_regions; }

private:
    void addWithNeighbours(const Region& region) {
        if (m_seen.contains(region.address)) return;
        const auto adjoin = [](const Region& low, const Region& high) {
            return low.isMapping && high.isMapping && low.address + low.size == high.address;
        };
        auto it = m_known.find(region.address);
        while (it != m_known.begin() && adjoin(std::prev(it)->second, it->second)) --it;
        add(it->second);
        for (++it; it != m_known.end() && adjoin(std::prev(it)->second, it->second); ++it) add(it->second);
    }

    const Regions& m_known;
    std::uint64_t m_lowest = 0;
    std::uint64_t m_span = 0;
    std::set<std::uint64_t> m_seen;
    std::vector<DumpedRegion> m_regions;
};

bool readMemory(std::span<std::byte> into, std::uint64_t address, MemoryKind kind) {
    if (kind == MemoryKind::Global) return copyThroughHsa(into, address);
    return real::hipMemcpy(into.data(), reinterpret_cast<Handle>(address), into.size(), kAnyDirection) ==
           kSuccess;
}

/// Copies the regions to one blob. With `reach`, which owns them, it also follows the pointers in them.
/// Throws Error with a reason that can follow "because".
spool::BlobId saveContents(Dumper& dumper, const std::vector<DumpedRegion>& regions, Reach* reach) {
    waitForCollector(dumper);
    OwnCalls own;
    own.useDevice(dumper.device);
    spool::BlobFile file(spoolFolder());
    const auto buffer = std::make_unique_for_overwrite<std::byte[]>(kPieceSize);
    for (std::size_t i = 0; i < regions.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
        const DumpedRegion region{regions[i].address, regions[i].size, regions[i].kind};
        for (std::uint64_t done = 0; done < region.size;) {
            const std::span piece(buffer.get(), std::min<std::uint64_t>(kPieceSize, region.size - done));
            if (!readMemory(piece, region.address + done, region.kind)) {
                throw Error("the runtime could not copy memory that it can reach");
            }
            if (reach) reach->scan(piece, sizeof(std::uint64_t));
            if (!file.write(piece))
                throw Error("the spool has no room for it; name a larger disk with --spool-dir");
            done += piece.size();
        }
    }
    dumper.backlogBytes += file.size();
    return dumper.backlog.emplace_back(file.finish(), file.size()).first;
}

/// The kernel's own variables are among it, in place of any that the program has looked up.
Regions knownMemory(const Kernel& kernel, ByteView arguments) {
    Regions known = liveAllocations();
    for (const DumpedRegion& variable : kernel.code->variables) {
        known.erase(known.lower_bound(variable.address), known.lower_bound(variable.address + variable.size));
        known[variable.address] = {variable};
    }
    for (std::size_t at = 0; at + sizeof(std::uint64_t) <= arguments.size(); at += sizeof(std::uint64_t)) {
        const auto word = valueAt<std::uint64_t>(&arguments[at]);
        if (word < kLowestAddress || findRegion(known, word)) continue;
        // It may come from a function that is newer than the recorder.
        if (const auto region = askRuntimeAbout(word)) known.emplace(region->address, Region{*region});
    }
    return known;
}

}  // namespace

bool isChosenForDump(const Call& call, const Kernel& kernel) {
    if (!kernel.matchesDumpPattern || !call.holdsGate()) return false;
    const spool::Settings& settings = spool::recording()->settings;
    const std::uint64_t number = guest::launchesSoFar() + call.kernels() - 1;
    return number >= settings.firstDumped && number <= settings.lastDumped;
}

void skipDump(std::string_view because) {
    spool::store(
        spool::DumpRecord{.problem = "This launch was not dumped because " + std::string(because) + "."});
}

void dumpBefore(Call& call, const Kernel& kernel, const Stream& stream, ByteView arguments) {
    if (kernel.isCollective) return skipDump("it is a collective, which waits for other processes");
    if (isAnyStreamCapturing())
        return skipDump("a stream was being captured, and waiting would have spoilt that");

    call.markDisturbed();
    auto& dumper = guest::immortal<Dumper>();
    dumper.device = stream.device;
    dumper.kernel = kernel.id;
    if (!waitForQuiet(dumper))
        return skipDump("earlier work did not finish, and may be waiting for the host");

    {
        OwnCalls own;
        own.useDevice(stream.device);
        bindManagedVariables();
    }
    if (kernel.code->loadAddress == 0 && !std::exchange(dumper.warnedOfVariables, true)) {
        guest::warn("Some GPU code was not seen being loaded, so dumps of its kernels lack its device variables.");
    }
    const Regions known = knownMemory(kernel, arguments);
    Reach reach(known);
    // A packed structure can hold a pointer at any offset.
    reach.scan(arguments, 1);
    for (const DumpedRegion& variable : kernel.code->variables) reach.add(variable);
    try {
        dumper.record = {.before = saveContents(dumper, reach.regions(), &reach)};
    } catch (const Error& error) {
        return skipDump(error.what());
    }
    dumper.regions = std::move(reach.regions());
    dumper.record.regions = spool::storeBlob(spoolFolder(), spool::encode(dumper.regions));
    // Stored now, it outlives a kernel that ends the program.
    spool::store(dumper.record);
    dumpingCall = call.ticket();
    emulateInOrder(true);
}

void dumpAfter(const Call& call) {
    if (dumpingCall.load(std::memory_order_relaxed) != call.ticket()) return;
    dumpingCall = 0;
    auto& dumper = guest::immortal<Dumper>();
    try {
        dumper.stalled = !waitForKernel(dumper);
        emulateInOrder(false);
        if (dumper.stalled) throw Error("it did not finish in time; set LANESCOPE_DUMP_WAIT to more seconds");
        dumper.record.after = saveContents(dumper, dumper.regions, nullptr);
    } catch (const Error& error) {
        dumper.record.problem =
            std::string("The memory after a launch was not saved because ") + error.what() + ".";
    }
    spool::store(dumper.record);
}

void cancelDump(const Call& call) {
    Ticket ticket = call.ticket();
    if (dumpingCall.compare_exchange_strong(ticket, 0)) emulateInOrder(false);
}

void WaitForHost::after(Call& call) const {
    if (!spool::recording()->settings.dump) return;
    if (const Stream* target = streamForWork(call, stream)) {
        noteWork(*target);
        streamWaitsForHost = true;
    }
}

}  // namespace lanescope::hip
