// What rpd2tracing makes of a .rpd file.

#include "core/import/chrome/dialect.h"
#include "core/import/chrome/flow_linker.h"
#include "core/import/gpu_words.h"

namespace lanescope::import {
namespace {

bool isGpu(std::string_view process) {
    return process.starts_with("GPU") && process.size() > 3 &&
           process.find_first_not_of("0123456789", 3) == std::string_view::npos;
}

class RpdDialect final : public ChromeDialect {
public:
    using ChromeDialect::ChromeDialect;

    std::string_view format() const override { return "rpd2tracing JSON"; }

    void prepare(const ChromeEventReader& reader, const Progress& progress) override {
        m_links.read(reader, "api_op", progress);
    }

    void addSlice(const ChromeEvent& event) override {
        Fields fields(event.fields);
        fields.dropIf([](const FieldValue& field) { return field.isText() && field.text.empty(); });
        const std::optional<std::int64_t> queue = firstNumberIn(event.tid);
        if (isGpu(m_survey.process(event.pid).name)) {
            const std::string_view type = textOf(fields, "desc");
            // It also draws the host's ranges over the work that they launched.
            if (!queue || type.empty() || contains(type, "UserMarker"))
                return addPlain(event, tracks().markers(processOf(event.pid)), EventKind::Marker);
            Record record =
                recordOf(event, tracks().queue(processOf(event.pid), *queue), kindOfAmdOperation(type));
            record.correlation = m_links.takeOfWork(event);
            if (record.kind == EventKind::Copy) record.direction = directionIn(type);
            return m_assembler.add(record, fields);
        }
        Record record = recordOf(event, threadOf(event), EventKind::Call);
        record.correlation = m_links.takeOfCall(event);
        if (!apiOfFunction(event.name))
            record = recordOf(event, tracks().markers(record.track), EventKind::Marker);
        m_assembler.add(record, fields);
    }

    void addFlowPoint(const ChromeEvent&) override {}

    void addCounter(const ChromeEvent& event) override {
        // The monitor numbers devices in a way of its own.
        addSamples(event, isGpu(m_survey.process(event.pid).name)
                              ? processOf(event.pid)
                              : tracks().other(tracks().soleProcess(), "Monitor " + std::string(event.pid)));
    }

private:
    TrackId processOf(std::string_view pid) override {
        const std::string& name = m_survey.process(pid).name;
        if (isGpu(name)) return tracks().device(tracks().soleProcess(), firstNumberIn(name).value_or(0));
        return ChromeDialect::processOf(pid);
    }

    FlowLinker m_links;
};

}  // namespace

std::unique_ptr<ChromeDialect> rpdDialect(Assembler& assembler, const ChromeSurvey& survey) {
    const bool matches =
        survey.hasCategory("api_op") || (survey.hasProcessNamed(isGpu) && survey.hasSoleField("desc"));
    return matches ? std::make_unique<RpdDialect>(assembler, survey) : nullptr;
}

}  // namespace lanescope::import
