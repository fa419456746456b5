// Lanescope's own export.

#include "core/base/decimal.h"
#include "core/import/chrome/dialect.h"
#include "core/import/own_records.h"

namespace lanescope::import {
namespace {

class OwnDialect final : public ChromeDialect {
public:
    OwnDialect(Assembler& assembler, const ChromeSurvey& survey, std::string_view manifest)
        : ChromeDialect(assembler, survey), m_records(assembler, manifest) {}

    std::string_view format() const override { return "Lanescope's Chrome JSON"; }

    void addSlice(const ChromeEvent& event) override {
        m_records.add(rowOf(event), event.name, event.start, event.end, event.fields);
    }

    void addCounter(const ChromeEvent& event) override {
        const FieldValue* value = findField(event.fields, "value");
        m_assembler.add({.track = rowOf(event),
                         .kind = EventKind::Sample,
                         .name = event.name,
                         .start = addTimes(event.start, m_records.timeBase()),
                         .end = addTimes(event.start, m_records.timeBase()),
                         .value = value ? value->asReal().value_or(0) : 0});
    }

    /// Those without attributes only repeat the correlations, for other viewers.
    void addFlowPoint(const ChromeEvent& event) override {
        if (!event.fields.empty()) addSlice(event);
    }

private:
    TrackId rowOf(const ChromeEvent& event) override {
        return m_records.trackOfRow(parseInteger(event.tid).value_or(0),
                                    m_survey.thread(event.pid, event.tid).name);
    }

    OwnRecords m_records;
};

}  // namespace

std::unique_ptr<ChromeDialect> ownDialect(Assembler& assembler, const ChromeSurvey& survey) {
    const FieldValue* manifest = findField(survey.header, "lanescope");
    return manifest ? std::make_unique<OwnDialect>(assembler, survey, manifest->text) : nullptr;
}

}  // namespace lanescope::import
