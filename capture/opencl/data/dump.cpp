// OpenCL's side of a dump (capture/guest/dump.h).
//
// A launch may rely only on its wait list and on its queue, so a marker in its place is all that is waited
// for. Other queues run on: OpenCL leaves the result undefined if they write to the same memory meanwhile.

#include "capture/guest/dump.h"

#include "capture/guest/memory_map.h"
#include "capture/guest/process.h"
#include "capture/opencl/data/kernel_definition.h"
#include "capture/opencl/data/kernels.h"
#include "capture/opencl/data/launch.h"
#include "capture/opencl/data/memory.h"
#include "capture/opencl/data/memory_reader.h"
#include "capture/opencl/data/scanner.h"
#include "capture/opencl/data/user_events.h"
#include "capture/opencl/query.h"
#include "core/base/error.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

constexpr std::string_view kBehindUserEvent =
    "it may be waiting for a user event that the program had not yet set";

/// The event of the launch whose dump is being finished, or null. Only the gate's holder uses it.
constinit cl_event launchEvent = nullptr;

class Target final : public guest::DumpTarget {
public:
    Target(const KernelObject& kernel, cl_command_queue queue, std::span<const cl_event> waitList)
        : m_kernel(kernel), m_queue(queue), m_waitList(waitList) {}

    bool waitUntilIdle(Time limit) override {
        std::span<const cl_event> events = m_waitList;
        if (m_hasRun) events = {&launchEvent, launchEvent == nullptr ? 0U : 1U};
        cl_event marker = nullptr;
        if (real::clEnqueueMarkerWithWaitList(m_queue, static_cast<cl_uint>(events.size()),
                                              events.empty() ? nullptr : events.data(),
                                              &marker) != CL_SUCCESS)
            throw Error("the driver would not wait for the work before it");
        real::clFlush(m_queue);
        for (cl_event event : events) flushQueueOf(event);
        const bool ended = waitFor(marker, limit);
        real::clReleaseEvent(marker);
        if (ended || m_hasRun || !isAnyUserEventOpen()) return ended;
        noteHeldUp(m_queue);
        throw Error(std::string(kBehindUserEvent));
    }

    std::vector<spool::DumpedRegion> fixedRegions() override {
        std::vector<spool::DumpedRegion> regions;
        const Arguments& arguments = m_kernel.arguments;
        for (const Arguments::Slot& slot : arguments.layout()) {
            if (slot.kind == ParameterKind::Value || slot.kind == ParameterKind::Local ||
                slot.size != sizeof(cl_mem))
                continue;
            const auto object =
                findMemoryObject(guest::valueAt<std::uint64_t>(&arguments.bytes()[slot.offset]));
            if (object && object->kind != MemoryKind::Pipe) regions.push_back(*object);
            if (object && object->kind == MemoryKind::Pipe) warnOfPipes();
        }
        if (m_kernel.svmPointers.empty() && m_kernel.usmPointers.empty()) return regions;
        const guest::Regions shared = guest::liveAllocations(Api::OpenCl);
        for (const auto* pointers : {&m_kernel.svmPointers, &m_kernel.usmPointers}) {
            for (const std::uint64_t pointer : *pointers) {
                if (const guest::Region* region = guest::findRegion(shared, pointer))
                    regions.push_back(*region);
            }
        }
        return regions;
    }

    std::size_t read(const spool::DumpedRegion& region, std::uint64_t offset,
                     std::span<std::byte> into) override {
        if (!m_reader) m_reader.emplace(m_queue);
        return m_reader->read(region, offset, into);
    }

    guest::Scanner* scannerFor(const spool::DumpedRegion& region) override {
        // A scan waits without a limit.
        const bool isBuffer = region.kind == MemoryKind::Buffer || region.kind == MemoryKind::SubBuffer;
        return isBuffer && !isAnyUserEventOpen() ? scannerOf(m_queue) : nullptr;
    }

    void setRunning(bool /*running*/) override { m_hasRun = true; }

private:
    /// The program may have meant to flush it later. A queue lasts for as long as its commands are
    /// unfinished.
    static void flushQueueOf(cl_event event) {
        if (waitFor(event, 0)) return;
        const auto queue = query<cl_command_queue>(real::clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
        if (queue.value_or(nullptr) != nullptr) real::clFlush(*queue);
    }

    static void warnOfPipes() {
        static constinit bool warned = false;
        if (!std::exchange(warned, true))
            guest::warn("Dumps lack the contents of pipes, which only kernels can read.");
    }

    const KernelObject& m_kernel;
    cl_command_queue m_queue;
    std::span<const cl_event> m_waitList;
    std::optional<MemoryReader> m_reader;
    bool m_hasRun = false;
};

}  // namespace

void dumpBefore(guest::Call& call, cl_kernel kernel, cl_command_queue queue, cl_uint waitCount,
                const cl_event* waitList) {
    const KernelObject* object = findKernel(kernel);
    if (object == nullptr || !object->definition->matchesDumpPattern || !guest::isChosenForDump(call)) return;
    const std::span events(waitList, waitList == nullptr ? 0 : waitCount);
    if (waitsForUserEvent(queue, events)) {
        noteHeldUp(queue);
        return guest::skipDump(call, kBehindUserEvent);
    }
    if (isAnyUserEventOpen()) guest::noteWaitForHost();
    const guest::OwnCalls own;
    guest::dumpBefore(call, object->id, object->arguments.bytes(),
                      std::make_unique<Target>(*object, queue, events));
}

void dumpAfter(const guest::Call& call, cl_event event) {
    launchEvent = event;
    const guest::OwnCalls own;
    guest::dumpAfter(call);
}

}  // namespace lanescope::opencl::data
