// The results.json of rocprof, and the output.json of rocprofv2. A "pid" there is a section of the picture.

#include "core/import/chrome/dialect.h"
#include "core/import/chrome/flow_linker.h"
#include "core/import/gpu_words.h"
#include "core/import/rocprof/run.h"

namespace lanescope::import {
namespace {

bool isGpuSection(std::string_view name) {
    return name.starts_with("GPU") && firstNumberIn(name);
}

class RocprofDialect final : public ChromeDialect {
public:
    using ChromeDialect::ChromeDialect;

    std::string_view format() const override { return "rocprof JSON"; }

    void prepare(const ChromeEventReader& reader, const Progress& progress) override {
        m_links.read(reader, "DataFlow", progress);
    }

    void addSlice(const ChromeEvent& event) override {
        const std::string& section = m_survey.process(event.pid).name;
        const bool isWork = isGpuSection(section) || section == "COPY";
        Fields row(event.fields);
        m_run.rename(row, findField(row, "KernelName") != nullptr);
        row.drop({"Name", column::kKernelName});
        // The slice's own times are cut to whole microseconds.
        if (!findField(row, column::kStart)) {
            row.add(numberField(column::kStart, event.start));
            row.add(numberField(column::kEnd, event.end));
        }
        const std::uint64_t link = isWork ? m_links.takeOfWork(event) : m_links.takeOfCall(event);
        row.add(numberField(column::kCorrelation, static_cast<std::int64_t>(link)));
        if (!isWork) {
            if (!findField(row, column::kThread)) row.add(textField(column::kThread, event.tid));
            return m_run.addHostEvent(contains(section, "API") ? section : "MARKER", event.name, row);
        }
        if (isGpuSection(section) && !findField(row, column::kAgent))
            row.add(textField(column::kAgent, section));
        const EventKind kind = kindOfAmdOperation(event.name);
        m_run.addWork(section == "COPY" && kind == EventKind::Kernel ? EventKind::Copy : kind, event.name,
                      row);
    }

    void addFlowPoint(const ChromeEvent&) override {}

private:
    RocprofRun m_run{m_assembler};
    FlowLinker m_links;
};

class Rocprof2Dialect final : public ChromeDialect {
public:
    using ChromeDialect::ChromeDialect;

    std::string_view format() const override { return "rocprofv2 JSON"; }

    void addSlice(const ChromeEvent& event) override {
        const std::string& section = m_survey.process(event.pid).name;
        const TrackId process = tracks().soleProcess();
        const std::int64_t row = firstNumberIn(event.tid).value_or(0);
        Record record = recordOf(event, process, EventKind::Call);
        record.correlation = integerOf(event.fields, "cid").value_or(0);
        if (section == "CPU") {
            record.track = tracks().thread(process, row);
            if (!apiOfFunction(event.name))
                record = recordOf(event, tracks().markers(record.track), EventKind::Marker);
        } else {
            record.kind = kindOfAmdOperation(event.name);
            if (section == "COPY" && record.kind == EventKind::Kernel) record.kind = EventKind::Copy;
            if (record.kind == EventKind::Copy) record.direction = directionIn(event.name);
            const TrackId device = tracks().device(process, section == "GPU" ? row : 0);
            record.track = tracks().namedStream(device, section == "GPU"    ? "Kernels"
                                                        : section == "COPY" ? "Copies"
                                                                            : "Blit kernels");
        }
        m_assembler.add(record, event.fields);
    }

    void addFlowPoint(const ChromeEvent&) override {}
};

}  // namespace

std::unique_ptr<ChromeDialect> rocprofDialect(Assembler& assembler, const ChromeSurvey& survey) {
    const bool matches = survey.process("1").name == "COPY" ||
                         survey.hasProcessNamed([](std::string_view name) {
                             return isOneOf(name, {"CPU HIP API", "CPU HSA API", "Markers and Ranges"});
                         }) ||
                         (isGpuSection(survey.process("6").name) && findField(survey.header, "otherData"));
    return matches ? std::make_unique<RocprofDialect>(assembler, survey) : nullptr;
}

std::unique_ptr<ChromeDialect> rocprof2Dialect(Assembler& assembler, const ChromeSurvey& survey) {
    const bool matches = survey.process("1").name == "CPU" && survey.process("2").name == "GPU" &&
                         survey.process("3").name == "COPY";
    return matches ? std::make_unique<Rocprof2Dialect>(assembler, survey) : nullptr;
}

}  // namespace lanescope::import
