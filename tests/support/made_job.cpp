#include "tests/support/made_job.h"

#include "core/trace/job_properties.h"

namespace lanescope::test {
namespace {

constexpr Time kBoot = 1'800'000'000'000'000'000;
constexpr Time kCallLength = 100;

bool isTransfer(const MadeRank::Call& call) {
    return call.function == "ncclSend" || call.function == "ncclRecv";
}

}  // namespace

MadeRank::MadeRank(const std::filesystem::path& file, Place place)
    : m_place(std::move(place)), m_builder(file) {
    CaptureInfo& info = m_builder.info();
    info.host = m_place.host;
    info.properties[property::kClockOrigin] = std::to_string(kBoot + m_place.clockError);
    const std::int64_t pid = 1000 + m_place.rank;
    m_process = m_builder.addTrack({TrackKind::Process,
                                    {},
                                    pid,
                                    "train",
                                    {{property::kRank, std::to_string(m_place.rank)},
                                     {property::kWorldSize, std::to_string(m_place.size)}}});
    m_thread = m_builder.addTrack({TrackKind::Thread, m_process, pid});
    m_markers = m_builder.addTrack({TrackKind::Markers, m_thread, 0, kDefaultMarkerDomain});
    const TrackId device = m_builder.addTrack({TrackKind::Device, m_process, 0, "GPU"});
    m_compute = m_builder.addTrack({TrackKind::Stream, device, 0});
    m_communication = m_builder.addTrack({TrackKind::Stream, device, 1});
    for (std::size_t hasPeer = 0; hasPeer < 2; ++hasPeer) {
        Signature signature;
        for (const char* name : {"count", "datatype", "op", hasPeer == 1 ? "peer" : "root", "comm", "stream",
                                 "commId", "rank", "nranks", "device", "opCount", "sequence", "task"})
            signature.fields.push_back({name});
        m_signatures[hasPeer] = m_builder.addSignature(signature);
    }
    m_kernel = m_builder.addKernel({"ncclDevKernel_Generic", "ncclDevKernel_Generic"});
    m_kernelName = m_builder.intern("ncclDevKernel_Generic");
}

Time MadeRank::shown(Time time) const {
    return time + static_cast<Time>(m_place.drift * static_cast<double>(time));
}

std::uint64_t& MadeRank::sequenceOf(const Call& call) {
    return m_sequences[{call.on.id, isTransfer(call) ? call.function : "", isTransfer(call) ? call.peer : 0}];
}

void MadeRank::addCall(std::string_view name, Time start, Time end, SignatureId signature,
                       std::span<const Value> values, std::uint64_t correlation) {
    m_builder.addEvent(m_thread,
                       {.start = shown(start),
                        .end = shown(end),
                        .correlation = correlation,
                        .name = m_builder.intern(name),
                        .signature = signature,
                        .kind = EventKind::Call},
                       values);
}

void MadeRank::store(const Call& call, std::int64_t task, Time length) {
    const auto number = [](auto value) { return Value::number(static_cast<std::uint64_t>(value)); };
    const std::uint64_t sequence = sequenceOf(call)++;
    const std::array values{number(call.count),
                            number(call.type),
                            number(call.reduction),
                            number(call.peer),
                            number(0x1000 * call.on.id),
                            number(call.stream),
                            number(call.on.id),
                            number(call.on.rank.value_or(m_place.rank)),
                            number(call.on.size.value_or(m_place.size)),
                            number(0),
                            number(sequence),
                            number(sequence),
                            number(task)};
    addCall(call.function, m_now, m_now + length, m_signatures[isTransfer(call) ? 1 : 0], values);
    m_now += length + 1;
}

void MadeRank::launch(const std::optional<TimeRange>& kernel, Time at) {
    addCall("hipLaunchKernel", at, at + 1, {}, {}, ++m_correlation);
    m_builder.addLaunch(
        {.callTime = shown(at), .correlation = m_correlation, .kernel = m_kernel, .stream = m_communication});
    const TimeRange time = kernel.value_or(TimeRange{at, at});
    m_builder.addEvent(m_communication, {.start = shown(time.begin),
                                         .end = shown(time.end),
                                         .correlation = m_correlation,
                                         .name = m_kernelName,
                                         .kind = EventKind::Kernel,
                                         .flags = kernel ? EventFlags::None : EventFlags::Untimed});
}

void MadeRank::call(const Call& call) {
    if (call.kernel) m_now = std::max(m_now, call.kernel->begin - 2 * kCallLength);
    launch(call.kernel, m_now + 10);
    store(call, 0, kCallLength);
}

void MadeRank::group(const std::vector<Call>& calls) {
    const std::optional<TimeRange>& kernel = calls.front().kernel;
    if (kernel) m_now = std::max(m_now, kernel->begin - (std::ssize(calls) + 3) * kCallLength);
    addCall("ncclGroupStart", m_now, m_now + 1);
    m_now += 2;
    std::map<std::uint64_t, std::int64_t> tasks;
    for (const Call& call : calls) store(call, tasks[call.on.id]++, kCallLength / 2);
    addCall("ncclGroupEnd", m_now, m_now + kCallLength);
    launch(kernel, m_now + 10);
    m_now += kCallLength + 1;
}

void MadeRank::compute(const std::string& name, TimeRange time) {
    m_builder.addEvent(m_compute, {.start = shown(time.begin),
                                   .end = shown(time.end),
                                   .name = m_builder.intern(name),
                                   .kind = EventKind::Kernel});
}

void MadeRank::mark(const std::string& name, TimeRange time, EventFlags flags) {
    m_builder.addEvent(m_markers, {.start = shown(time.begin),
                                   .end = shown(time.end),
                                   .name = m_builder.intern(name),
                                   .kind = EventKind::Marker,
                                   .flags = flags});
}

void MadeRank::pause(const std::vector<Call>& calls) {
    for (const Call& call : calls) ++sequenceOf(call);
    m_builder.addEvent(m_process,
                       {.start = shown(m_now), .end = shown(m_now + kCallLength), .kind = EventKind::Pause});
    m_now += kCallLength + 1;
}

void MadeRank::destroy(const Communicator& communicator) {
    const std::array values{Value::number(0x1000 * communicator.id)};
    addCall("ncclCommDestroy", m_now, m_now + 1, m_builder.addSignature({{{"comm"}}}), values);
    m_now += 2;
}

}  // namespace lanescope::test
