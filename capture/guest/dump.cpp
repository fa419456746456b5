#include "capture/guest/dump.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "capture/guest/dump_gate.h"
#include "capture/guest/dump_writer.h"
#include "capture/guest/handle.h"
#include "capture/guest/kernel_names.h"
#include "capture/guest/nan_watch.h"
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
    /// With --dump-on-nan, the launch that is being watched.
    std::optional<NanWatch> watch;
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

/// Stores the record, which then vouches for the chunks that the writer brought.
void storeWith(const spool::DumpRecord& record, DumpWriter& writer) {
    if (spool::store(record) && record.regions != spool::BlobId::None) writer.commit();
}

void storeInput(Dumper& dumper, DumpWriter& writer) {
    dumper.regions = writer.regions();
    dumper.record.before = writer.finish();
    dumper.record.regions = spool::storeBlob(spoolFolder(), spool::encode(dumper.regions));
    storeWith(dumper.record, writer);
}

void storeOutput(Dumper& dumper) {
    DumpWriter writer;
    for (const DumpedRegion& region : dumper.regions)
        writer.add(RegionContents(*dumper.target, region, {}), nullptr);
    dumper.record.after = writer.finish();
    storeWith(dumper.record, writer);
}

void beginDump(Dumper& dumper, Api api, ByteView arguments) {
    if (!waitForQuiet(dumper)) throw Error("earlier work did not finish, and may be waiting for the host");
    const std::vector<DumpedRegion> fixed = dumper.target->fixedRegions();
    const Regions known = knownMemory(api, *dumper.target, fixed, arguments);
    Reach reach(known);
    // A packed structure can hold a pointer at any offset.
    reach.scan(arguments, 1);
    for (const DumpedRegion& region : fixed) reach.add(region);
    if (dumper.watch) {
        dumper.watch->keepInput(*dumper.target, reach);
        dumper.regions = reach.regions();
        // It only marks the kernel's time as disturbed.
        spool::store(dumper.record);
        return;
    }
    DumpWriter writer;
    for (std::size_t i = 0; i < reach.regions().size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
        const RegionContents contents(*dumper.target, reach.regions()[i], reach.addresses());
        writer.addWhatFits(contents, reach.pointersInto(contents.region()), &reach);
    }
    // Stored now, it outlives a kernel that ends the program.
    storeInput(dumper, writer);
}

void saveOffender(const Call& call, Dumper& dumper, const NanWatch& watch) {
    endDumping();
    const std::string launch = "Launch " + std::to_string(launchesSoFar() + call.kernels() - 1) +
                               " of process " + std::to_string(::getpid()) +
                               " is the first to write a NaN or an infinity";
    if (!watch.hasInput()) {
        warn(launch + ", and there was no room to keep its input; dump it with --dump and --launches.");
        return skipDump(call, "there was no room to keep its input");
    }
    spool::store(spool::NoticeRecord{launch + "; 'lanescope check' says where."});
    DumpWriter writer;
    for (const NanWatch::Input& input : watch.inputs())
        writer.addWhatFits(input.contents, input.pointers, nullptr);
    storeInput(dumper, writer);
    storeOutput(dumper);
}

void finishDump(const Call& call, Dumper& dumper) {
    dumper.stalled = !waitForKernel(dumper);
    dumper.target->setRunning(false);
    if (dumper.stalled) throw Error("it did not finish in time; set LANESCOPE_DUMP_WAIT to more seconds");
    if (!dumper.watch) return storeOutput(dumper);
    if (dumper.watch->wroteNonFinite(*dumper.target)) saveOffender(call, dumper, *dumper.watch);
}

void forgetLaunch(Dumper& dumper) {
    dumper.watch.reset();
    dumper.target.reset();
}

bool isInRange(const Call& call, std::uint32_t part) {
    if (!call.holdsGate() || !call.isRecorded() || hasDumpingEnded()) return false;
    const spool::Settings& settings = spool::recording()->settings;
    const std::uint64_t number = launchesSoFar() + part;
    return number >= settings.firstDumped && number <= settings.lastDumped;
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
    return pattern->isFoundIn(demangled(mangledName).c_str());
}

bool isCollective(std::string_view mangledName) {
    for (const char* stem :
         {"ncclKernel", "ncclDevKernel", "rccl_main_kernel", "rcclGenericKernel", "mscclKernel"}) {
        if (mangledName.find(stem) != std::string_view::npos) return true;
    }
    return false;
}

bool isChosenForDump(const Call& call) {
    return isInRange(call, call.kernels() - 1);
}

bool isAnyChosenForDump(const Call& call, const std::vector<bool>& kernels) {
    for (std::uint32_t i = 0; i < kernels.size(); ++i) {
        if (kernels[i] && isInRange(call, call.kernels() + i)) return true;
    }
    return false;
}

void skipDump(const Call& call, std::string_view because) {
    spool::store(
        spool::DumpRecord{.problem = "This launch was not dumped because " + std::string(because) + ".",
                          .part = call.kernels() - 1});
}

void dumpBefore(Call& call, std::uint32_t kernel, ByteView arguments, std::unique_ptr<DumpTarget> target) {
    auto& dumper = immortal<Dumper>();
    dumper.kernel = kernel;
    dumper.target = std::move(target);
    dumper.record = {.part = call.kernels() - 1};
    try {
        if (spool::recording()->settings.dumpsOnNan &&
            !dumper.watch.emplace(kernel, arguments).mayHaveFloats())
            return forgetLaunch(dumper);
        call.markDisturbed();
        beginDump(dumper, call.api(), arguments);
    } catch (const Error& error) {
        forgetLaunch(dumper);
        return skipDump(call, error.what());
    }
    dumpingCall = call.ticket();
    dumper.target->setRunning(true);
}

void dumpAfter(const Call& call) {
    if (!takeOverDump(call)) return;
    auto& dumper = immortal<Dumper>();
    try {
        finishDump(call, dumper);
    } catch (const OverBudget& error) {
        skipDump(call, error.what());
    } catch (const Error& error) {
        dumper.record.problem =
            std::string("The memory after a launch was not saved because ") + error.what() + ".";
        if (dumper.record.before == spool::BlobId::None) {
            skipDump(call, error.what());
        } else {
            spool::store(dumper.record);
        }
    }
    forgetLaunch(dumper);
}

void cancelDump(const Call& call) {
    if (!takeOverDump(call)) return;
    immortal<Dumper>().target->setRunning(false);
    forgetLaunch(immortal<Dumper>());
}

void noteWaitForHost() {
    streamWaitsForHost = true;
}

}  // namespace lanescope::guest
