// The Intercept Layer for OpenCL Applications. Threads and queues share a process.

#include "core/base/decimal.h"
#include "core/import/chrome/dialect.h"
#include "core/import/gpu_words.h"

namespace lanescope::import {
namespace {

class InterceptDialect final : public ChromeDialect {
public:
    using ChromeDialect::ChromeDialect;

    std::string_view format() const override { return "OpenCL Intercept Layer JSON"; }

    void addSlice(const ChromeEvent& event) override {
        const TrackId process = processOf(event.pid);
        Record record = recordOf(event, rowOf(event), EventKind::Call);
        if (const auto id = integerOf(event.fields, "id"))
            record.correlation = m_assembler.correlation(toNumber(process), *id < INT64_MAX ? *id + 1 : *id);
        std::string_view rest = trimmed(event.name);
        if (tracks()[record.track].kind == TrackKind::Thread) {
            // "clEnqueueNDRangeKernel( saxpy )"
            record.name = takeUpTo(rest, '(');
            if (apiOfFunction(record.name) != Api::OpenCl) return ChromeDialect::addSlice(event);
            Fields fields(event.fields);
            if (!rest.empty()) fields.add(textField("of", trimmed(rest, " )")));
            return m_assembler.add(record, fields);
        }
        if (rest.ends_with("(Queued)") || rest.ends_with("(Submitted)"))
            return addPlain(event, tracks().other(record.track, "Waiting"), EventKind::Other);
        constexpr std::string_view kRunning = "(Execution)";
        record.name = trimmed(rest.substr(0, rest.size() - (rest.ends_with(kRunning) ? kRunning.size() : 0)));
        record.kind =
            record.name.starts_with("clEnqueue") ? kindOfOpenClCommand(record.name) : EventKind::Kernel;
        if (record.kind == EventKind::Copy) record.direction = directionIn(record.name);
        record.api = Api::OpenCl;
        m_assembler.add(record, event.fields);
    }

    /// They only repeat the ids.
    void addFlowPoint(const ChromeEvent&) override {}

private:
    /// A queue's "tid" is negative or has a fraction. With a row for each kernel, it is that kernel's name.
    TrackId rowOf(const ChromeEvent& event) override {
        if (parseInteger(event.tid).value_or(-1) >= 0) return threadOf(event);
        const TrackId device = tracks().device(processOf(event.pid), 0);
        tracks()[device].properties.try_emplace(property::kApi, toText(Api::OpenCl));
        const std::string& name = m_survey.thread(event.pid, event.tid).name;
        return tracks().namedStream(device, name.empty() ? event.tid : name);
    }
};

}  // namespace

std::unique_ptr<ChromeDialect> interceptDialect(Assembler& assembler, const ChromeSurvey& survey) {
    const bool matches =
        survey.hasCategory("clintercept_start_time") || survey.hasCategory("clintercept_eof");
    return matches ? std::make_unique<InterceptDialect>(assembler, survey) : nullptr;
}

}  // namespace lanescope::import
