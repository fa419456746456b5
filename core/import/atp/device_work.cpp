#include "core/import/atp/device_work.h"

#include <fmt/core.h>

#include "core/base/decimal.h"
#include "core/exchange/atp_layout.h"
#include "core/import/atp/lines.h"
#include "core/import/gpu_words.h"

namespace lanescope::atp {
namespace {

constexpr std::size_t kDeviceWidth = 30;
constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kPacketPrefix = "HSA_PACKET_TYPE_";
/// Some drivers give times that are years off. No command ends this long before or after its call.
constexpr Time kFarthestFromCall = Time{7} * 24 * 3600 * 1'000'000'000;

void addWord(Fields& fields, std::string_view name, std::string_view word) {
    if (!word.empty()) fields.add(textField(name, word));
}

/// The next "{...}", without its braces.
std::string_view takeBraced(std::string_view& text) {
    takeUpTo(text, '{');
    return takeUpTo(text, '}');
}

/// From "{header,setup,wg_x,wg_y,wg_z,reserved0,grid_x,grid_y,grid_z,private_bytes,group_bytes,...}".
void readDispatch(std::string_view packet, Record& record, Fields& fields) {
    std::array<std::uint32_t, 11> members{};
    packet = trimmed(packet, "{");
    for (std::uint32_t& member : members) {
        const std::string_view text = takeUpTo(packet, ',');
        member = static_cast<std::uint32_t>(
            textField({}, text.substr(text.find('=') + 1)).asInteger().value_or(0));
    }
    record.geometry =
        Geometry::ofWorkItems({members[6], members[7], members[8]}, {members[2], members[3], members[4]});
    fields.add(numberField("private bytes", members[9]));
    fields.add(numberField("group bytes", members[10]));
}

}  // namespace

std::optional<Time> parseTime(std::string_view word) {
    if (word.empty() || word.find_first_not_of(kDigits) != std::string_view::npos) return std::nullopt;
    const Time time = parseInteger(word).value_or(0);
    return time > 0 && time < kMaxTime ? time : Record::kNoTime;
}

DeviceWork::DeviceWork(const Contents& contents, TrackId process, import::Assembler& assembler,
                       const Progress& progress)
    : m_assembler(assembler), m_process(process), m_isOfFragments(contents.pid.has_value()) {
    for (const auto& [key, value] : assembler.info().properties) {
        if (!key.starts_with("Device ") || !key.ends_with(" Platform Vendor")) continue;
        std::string name(textAfter(std::string_view(key).substr(0, key.rfind(" Platform Vendor")), " "));
        std::ranges::replace(name, ' ', '_');
        if (name.size() >= kDeviceWidth) m_longDeviceNames.push_back(std::move(name));
    }
    std::ranges::sort(m_longDeviceNames, std::greater{}, &std::string::size);
    readCommandTimes(contents.commandTimes, progress);
    Lines copies(contents.copyTimes, progress);
    for (std::string_view line; !(line = copies.next()).empty();) {
        const std::int64_t tid = parseInteger(takeWord(line)).value_or(0);
        takeWord(line);
        const Time start = parseTime(takeWord(line)).value_or(Record::kNoTime);
        const Time end = parseTime(takeWord(line)).value_or(Record::kNoTime);
        m_copyTimes[{tid, takeWord(line)}] = {start, end};
    }
}

void DeviceWork::readCommandTimes(std::string_view text, const Progress& progress) {
    // Handles are used again, so each time goes to the handle's oldest command that lacks it.
    TextMap<std::array<std::size_t, 4>> counts;
    Lines lines(text, progress);
    for (std::string_view line; !(line = lines.next()).empty();) {
        const std::string handle(takeWord(line));
        const std::int64_t status = parseInteger(takeWord(line)).value_or(-1);
        const auto time = parseTime(takeWord(line));
        if (status < 0 || status > 3 || !time) {
            m_assembler.skip("of device times that could not be read");
            continue;
        }
        const auto column = static_cast<std::size_t>(3 - status);
        std::deque<CommandTimes>& commands = m_timesOfEvent[handle];
        const std::size_t index = counts[handle][column]++;
        if (index == commands.size()) commands.emplace_back().fill(Record::kNoTime);
        commands[index][column] = *time;
    }
}

TrackId DeviceWork::deviceNamed(std::string_view name, std::string_view handle) {
    return findOrMake(m_devices, fmt::format("{} {}", name, handle), [&] {
        const TrackId device = m_assembler.tracks().device(m_process, std::ssize(m_devices));
        if (name != "<UnknownDeviceName>") m_assembler.tracks()[device].name = unescaped(name);
        return device;
    });
}

std::string_view DeviceWork::takeDeviceName(std::string_view& columns, EventKind kind) {
    const std::string_view all = trimmed(columns);
    const std::string_view word = takeWord(columns);
    if (word.size() <= kDeviceWidth) return word;
    // It fills its column, and runs into a handle or a size.
    const auto known = std::ranges::find_if(m_longDeviceNames,
                                            [&](const std::string& name) { return word.starts_with(name); });
    const std::size_t handle = std::min(word.rfind("0x"), word.size());
    const std::size_t length = known != m_longDeviceNames.end() ? known->size()
                               : handle < word.size() || kind == EventKind::Kernel
                                   ? handle
                                   : word.find_last_not_of(kDigits) + 1;
    columns = all.substr(std::max(length, kDeviceWidth));
    return word.substr(0, std::max(length, kDeviceWidth));
}

std::uint64_t DeviceWork::addOfCall(const Record& call, std::string_view columns) {
    m_fields.clear();
    return call.name.starts_with("clEnqueue") ? addCommand(call, columns) : addTransfer(call, columns);
}

std::uint64_t DeviceWork::addCommand(const Record& call, std::string_view columns) {
    Record record{.kind = import::kindOfOpenClCommand(call.name), .name = call.name, .api = Api::OpenCl};
    const auto type = parseInteger(takeWord(columns));
    addWord(m_fields, field::kCommand, takeWord(columns));
    CommandTimes times{};
    for (Time& time : times) time = parseTime(takeWord(columns)).value_or(Record::kNoTime);
    const auto queue = parseInteger(takeWord(columns));
    if (!type || !queue) {
        m_assembler.skip("of commands that could not be read");
        return 0;
    }
    m_fields.add(numberField(field::kCommandType, *type));
    for (const std::string_view name : {field::kQueue, field::kContextId, field::kContext})
        addWord(m_fields, name, takeWord(columns));
    record.track = m_assembler.tracks().queue(deviceNamed(takeDeviceName(columns, record.kind)), *queue);

    if (const std::size_t last = columns.rfind("0x"); m_isOfFragments && last != std::string_view::npos) {
        const auto raw = m_timesOfEvent.find(trimmed(columns.substr(last)));
        if (raw != m_timesOfEvent.end() && !raw->second.empty()) {
            times = raw->second.front();
            raw->second.pop_front();
        }
        columns = columns.substr(0, last);
    }
    if (record.kind == EventKind::Kernel) {
        addWord(m_fields, field::kKernel, takeWord(columns));
        if (const std::string_view name = trimmed(columns.substr(0, columns.find('{'))); !name.empty())
            record.name = m_fields.keep(unescaped(name));
        const Dim3 items = parseDim3(takeBraced(columns));
        record.geometry = Geometry::ofWorkItems(items, parseDim3(takeBraced(columns)));
    } else {
        record.bytes = static_cast<std::uint64_t>(
            std::max<std::int64_t>(parseInteger(takeWord(columns)).value_or(0), 0));
        if (record.kind == EventKind::Copy) record.direction = import::directionIn(call.name);
    }

    const auto [queued, submitted, started, ended] = times;
    if (queued != Record::kNoTime) record.queued = queued;
    if (submitted != Record::kNoTime) record.submitted = submitted;
    const auto isNear = [&](Time time) {
        return time != Record::kNoTime &&
               (call.start == Record::kNoTime || std::abs(time - call.start) < kFarthestFromCall);
    };
    const bool isTimed = isNear(started) && isNear(ended) && started <= ended;
    record.start = isTimed ? started : call.end;
    if (isTimed) record.end = ended;
    for (const auto& [name, time] : {std::pair(field::kStarted, started), {field::kEnded, ended}}) {
        if (!isTimed && time != Record::kNoTime) m_fields.add(numberField(name, time));
    }
    record.correlation = m_assembler.correlation(0, ++m_workCount);
    m_assembler.add(record, m_fields);
    return record.correlation;
}

std::uint64_t DeviceWork::addTransfer(const Record& call, std::string_view columns) {
    const std::string_view first = takeWord(columns);
    TimeRange times{parseTime(first).value_or(Record::kNoTime),
                    parseTime(takeWord(columns)).value_or(Record::kNoTime)};
    if (m_isOfFragments) {
        const auto found = m_copyTimes.find({m_assembler.tracks()[call.track].number, first});
        times = found != m_copyTimes.end() ? found->second : TimeRange{Record::kNoTime, Record::kNoTime};
    }
    const bool isTimed = times.begin != Record::kNoTime && times.end != Record::kNoTime;
    if (!isTimed && !contains(call.name, "async_copy")) return 0;
    // The line does not say which device copied.
    const Record record{.track = m_assembler.tracks().namedStream(m_process, "Data transfers"),
                        .kind = EventKind::Copy,
                        .name = call.name,
                        .start = isTimed ? times.begin : call.end,
                        .end = isTimed ? times.end : Record::kNoTime,
                        .correlation = m_assembler.correlation(0, ++m_workCount)};
    m_assembler.add(record);
    return record.correlation;
}

void DeviceWork::addPacket(std::string_view line) {
    m_fields.clear();
    Record record{.kind = EventKind::Kernel};
    const std::size_t typeAt = line.find(kPacketPrefix);
    const bool isKernel =
        typeAt == std::string_view::npos || line.substr(typeAt).starts_with(kDispatchPacket);
    std::string_view columns = line.substr(0, typeAt);
    if (isKernel) {
        record.name = m_fields.keep(unescaped(takeWord(columns)));
        addWord(m_fields, field::kKernel, takeWord(columns));
        const auto start = parseTime(takeWord(columns));
        const auto end = parseTime(takeWord(columns));
        if (!start || !end || columns.empty())
            return m_assembler.skip("of kernels that could not be read",
                                    [&] { return fmt::format("'{:.60}'", line); });
        record.start = *start;
        record.end = *end;
    }
    const std::string_view agent = trimmed(columns.substr(0, columns.find('{')));
    const std::string_view handle = takeBraced(columns);
    addWord(m_fields, field::kAgent, handle);
    const std::int64_t queue = textField({}, takeWord(columns)).asInteger().value_or(0);
    record.track = m_assembler.tracks().queue(deviceNamed(agent, handle), queue);
    if (typeAt == std::string_view::npos) {
        addWord(m_fields, field::kQueue, takeWord(columns));
        return m_assembler.add(record, m_fields);
    }
    std::string_view rest = line.substr(typeAt);
    const std::string_view type = takeWord(rest);
    addWord(m_fields, field::kPacketId, takeWord(rest));
    addWord(m_fields, field::kPacket, rest);
    if (isKernel) {
        readDispatch(rest, record, m_fields);
    } else {
        record.kind = EventKind::Command;
        record.name = type;
    }
    m_assembler.add(record, m_fields);
}

}  // namespace lanescope::atp
