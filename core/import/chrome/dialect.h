#pragma once

// Chrome's format says only where to draw a slice. Which of them are kernels, copies or calls is a custom of
// each tool that writes it: its dialect. This class reads a trace with no such customs.

#include <memory>

#include "core/import/assembler.h"
#include "core/import/chrome/survey.h"

namespace lanescope::import {

class ChromeDialect {
public:
    ChromeDialect(Assembler& assembler, const ChromeSurvey& survey)
        : m_assembler(assembler), m_survey(survey) {}
    virtual ~ChromeDialect() = default;
    ChromeDialect(const ChromeDialect&) = delete;
    ChromeDialect& operator=(const ChromeDialect&) = delete;

    virtual std::string_view format() const { return "Chrome JSON"; }
    /// For one that must see the whole file first.
    virtual void prepare(const ChromeEventReader&, const Progress&) {}
    /// A slice or an instant.
    virtual void addSlice(const ChromeEvent& event);
    void addAsyncSlice(const ChromeEvent& event);
    virtual void addCounter(const ChromeEvent& event) { addSamples(event, processOf(event.pid)); }
    virtual void addFlowPoint(const ChromeEvent& event);
    /// Once the survey is complete.
    virtual void finish();

protected:
    TrackTree& tracks() { return m_assembler.tracks(); }
    virtual TrackId processOf(std::string_view pid);
    /// The track that the event's "pid" and "tid" stand for, which flows lead to.
    virtual TrackId rowOf(const ChromeEvent& event) { return threadOf(event); }
    TrackId threadOf(const ChromeEvent& event);

    static Record recordOf(const ChromeEvent& event, TrackId track, EventKind kind);
    /// With the event's category among its fields.
    void addPlain(const ChromeEvent& event, TrackId track, EventKind kind);
    void addSamples(const ChromeEvent& event, TrackId parent);

    /// Remembers a track for each pair of "pid" and "tid".
    class RowCache {
    public:
        template <typename Make>
        TrackId find(const ChromeEvent& event, Make make) {
            Recent& recent = m_recent[(event.tid.empty() ? 0 : event.tid.back()) % m_recent.size()];
            if (recent.track && recent.tid == event.tid && recent.pid == event.pid) return *recent.track;
            std::string key = rowKey(event.pid, event.tid);
            const auto found = rows.find(key);
            const TrackId track = found != rows.end() ? found->second : make();
            if (rows.size() < kMostRows) rows.try_emplace(std::move(key), track);
            recent = {std::string(event.pid), std::string(event.tid), track};
            return track;
        }

        TextMap<TrackId> rows;

    private:
        static constexpr std::size_t kMostRows = 1 << 20;

        struct Recent {
            std::string pid;
            std::string tid;
            std::optional<TrackId> track;
        };

        /// By the last character of the "tid".
        std::array<Recent, 16> m_recent;
    };

    Assembler& m_assembler;
    const ChromeSurvey& m_survey;

private:
    void addFlowPoint(const ChromeEvent& event, TrackId track, std::string_view id, FlowPoint::Step step);

    TextMap<TrackId> m_processes;
    RowCache m_threads;
    Fields m_fields;
};

// Each is null unless the survey shows that its tool wrote the file.
std::unique_ptr<ChromeDialect> ownDialect(Assembler& assembler, const ChromeSurvey& survey);
std::unique_ptr<ChromeDialect> kinetoDialect(Assembler& assembler, const ChromeSurvey& survey);
std::unique_ptr<ChromeDialect> rocprofDialect(Assembler& assembler, const ChromeSurvey& survey);
std::unique_ptr<ChromeDialect> rocprof2Dialect(Assembler& assembler, const ChromeSurvey& survey);
std::unique_ptr<ChromeDialect> rpdDialect(Assembler& assembler, const ChromeSurvey& survey);
std::unique_ptr<ChromeDialect> timelineDialect(Assembler& assembler, const ChromeSurvey& survey);
std::unique_ptr<ChromeDialect> xprofDialect(Assembler& assembler, const ChromeSurvey& survey);
std::unique_ptr<ChromeDialect> interceptDialect(Assembler& assembler, const ChromeSurvey& survey);
std::unique_ptr<ChromeDialect> tauDialect(Assembler& assembler, const ChromeSurvey& survey);

}  // namespace lanescope::import
