// TensorFlow 1's timelines, and the traces of XProf, which is the profiler of TensorFlow 2 and JAX. Both draw
// each kernel several times.

#include "core/import/chrome/dialect.h"
#include "core/import/gpu_words.h"

namespace lanescope::import {
namespace {

constexpr std::string_view kGpu = "/device:GPU:";

/// The number that follows `marker`.
std::optional<std::int64_t> numberAfter(std::string_view text, std::string_view marker) {
    return firstNumberIn(textAfter(text, marker));
}

TrackId deviceNamed(TrackTree& tracks, std::string_view name) {
    const TrackId device = tracks.device(
        tracks.soleProcess(), numberAfter(name, contains(name, kGpu) ? kGpu : "/gpu:").value_or(0));
    tracks[device].properties.try_emplace(property::kApi, toText(Api::Cuda));
    return device;
}

class TimelineDialect final : public ChromeDialect {
public:
    TimelineDialect(Assembler& assembler, const ChromeSurvey& survey)
        : ChromeDialect(assembler, survey), m_hasStreams(survey.hasProcessNamed([](std::string_view name) {
              return contains(name, "/stream:") && !isSum(name);
          })) {}

    std::string_view format() const override { return "TensorFlow timeline JSON"; }

    /// On its stream, a copy that an operation made looks like one of its kernels.
    void prepare(const ChromeEventReader& reader, const Progress& progress) override {
        reader.read(progress, [&](const ChromeEvent& event) {
            if (event.phase == 'X' && contains(m_survey.process(event.pid).name, "/memcpy"))
                m_copies.insert(keyOf(event));
        });
    }

    void addSlice(const ChromeEvent& event) override {
        const std::string& row = m_survey.process(event.pid).name;
        if (!isOnDevice(row) || event.category != "Op")
            return addPlain(event, rowOf(event),
                            event.category == "Op" ? EventKind::Operator : EventKind::Other);
        const bool isCopy = event.name.starts_with("MEMCPY") || m_copies.contains(keyOf(event));
        if (isSum(row) && (m_hasStreams || (isCopy && !contains(row, "/memcpy")))) return;
        Record record = recordOf(event, rowOf(event), isCopy ? EventKind::Copy : EventKind::Kernel);
        record.api = Api::Cuda;
        if (isCopy) record.direction = directionIn(event.name);
        m_assembler.add(record, event.fields);
    }

private:
    using SliceKey = std::tuple<Time, Time, std::size_t>;

    static SliceKey keyOf(const ChromeEvent& event) {
        return {event.start, event.end, std::hash<std::string_view>()(event.name)};
    }
    /// Such a row repeats the work of all streams.
    static bool isSum(std::string_view row) { return containsAny(row, {"/stream:all", "/memcpy"}); }
    static bool isOnDevice(std::string_view row) {
        return row.ends_with("Compute") && containsAny(row, {"/stream:", "/memcpy"});
    }

    TrackId processOf(std::string_view pid) override {
        constexpr std::string_view kOnlyTask = "/job:localhost/replica:0/task:0";
        std::string_view row = m_survey.process(pid).name;
        if (row.starts_with(kOnlyTask)) row.remove_prefix(kOnlyTask.size());
        return tracks().other(tracks().soleProcess(), row.empty() ? pid : row);
    }

    /// A "tid" only keeps slices apart that overlap.
    TrackId rowOf(const ChromeEvent& event) override {
        const std::string& row = m_survey.process(event.pid).name;
        if (!isOnDevice(row)) return processOf(event.pid);
        const TrackId device = deviceNamed(tracks(), row);
        if (isSum(row)) return tracks().namedStream(device, contains(row, "/memcpy") ? "Copies" : "Kernels");
        return tracks().stream(device, numberAfter(row, "/stream:").value_or(0));
    }

    bool m_hasStreams;
    std::set<SliceKey> m_copies;
};

class XprofDialect final : public ChromeDialect {
public:
    using ChromeDialect::ChromeDialect;

    std::string_view format() const override { return "TensorFlow or JAX profiler JSON"; }

    void addSlice(const ChromeEvent& event) override {
        Record record = recordOf(event, rowOf(event), EventKind::Operator);
        const TrackKind row = tracks()[record.track].kind;
        const std::optional<std::int64_t> correlation = integerOf(event.fields, "correlation_id");
        if (row == TrackKind::Stream) {
            describeWork(event, record);
        } else if (row == TrackKind::Markers) {
            record.kind = EventKind::Marker;
        } else if (row == TrackKind::Thread && correlation) {
            // It is named after its kernel, if at all.
            record.kind = EventKind::Call;
            record.name = trimmed(event.name);
        }
        if (record.kind == EventKind::Call || isDeviceWork(record.kind))
            record.correlation = correlation.value_or(0);
        m_assembler.add(record, event.fields);
    }

private:
    static void describeWork(const ChromeEvent& event, Record& record) {
        const std::string_view copy = textOf(event.fields, "memcpy_details");
        const std::string_view fill = textOf(event.fields, "memset_details");
        record.kind = !copy.empty() || event.name.starts_with("Memcpy")   ? EventKind::Copy
                      : !fill.empty() || event.name.starts_with("Memset") ? EventKind::Fill
                                                                          : EventKind::Kernel;
        if (record.kind == EventKind::Copy) record.direction = directionIn(event.name);
        const std::string_view details = copy.empty() ? fill : copy;
        record.bytes =
            numberAfter(details, contains(details, "num_bytes:") ? "num_bytes:" : "size:").value_or(0);
        const std::string_view kernel = textOf(event.fields, "kernel_details");
        record.geometry = {parseDim3(textAfter(kernel, "grid:")), parseDim3(textAfter(kernel, "block:"))};
        record.api = Api::Cuda;
    }

    TrackId processOf(std::string_view pid) override {
        const std::string& name = m_survey.process(pid).name;
        if (contains(name, kGpu)) return deviceNamed(tracks(), name);
        return name.empty() || contains(name, "/host:CPU") ? tracks().soleProcess()
                                                           : tracks().other(tracks().soleProcess(), name);
    }

    TrackId rowOf(const ChromeEvent& event) override {
        return m_rows.find(event, [&] {
            const TrackId parent = processOf(event.pid);
            if (tracks()[parent].kind != TrackKind::Device) return threadOf(event);
            const std::string& name = m_survey.thread(event.pid, event.tid).name;
            if (!name.starts_with("Stream #"))
                return name.ends_with(" Ops") ? tracks().other(parent, name) : tracks().markers(parent, name);
            const TrackId stream = tracks().stream(parent, firstNumberIn(name).value_or(0));
            tracks()[stream].name = trimmed(textAfter(name, "("), ")");
            return stream;
        });
    }

    RowCache m_rows;
};

}  // namespace

std::unique_ptr<ChromeDialect> timelineDialect(Assembler& assembler, const ChromeSurvey& survey) {
    const bool matches = survey.hasCategory("Op") && survey.hasProcessNamed([](std::string_view name) {
        return name.ends_with(" Compute");
    });
    return matches ? std::make_unique<TimelineDialect>(assembler, survey) : nullptr;
}

std::unique_ptr<ChromeDialect> xprofDialect(Assembler& assembler, const ChromeSurvey& survey) {
    const bool matches =
        survey.hasProcessNamed([](std::string_view name) { return containsAny(name, {kGpu, "/host:CPU"}); });
    return matches ? std::make_unique<XprofDialect>(assembler, survey) : nullptr;
}

}  // namespace lanescope::import
