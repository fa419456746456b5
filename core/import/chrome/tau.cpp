// What TAU makes of its traces. It does not mark a device's rows, so those are told by what is on them.

#include "core/import/chrome/dialect.h"
#include "core/import/gpu_words.h"

namespace lanescope::import {
namespace {

bool isCopy(std::string_view name) {
    return isOneOf(trimmed(name), {"WriteBuffer", "ReadBuffer", "CopyBuffer"}) ||
           name.starts_with("Memory copy ") || name.starts_with("CopyHostTo") ||
           name.starts_with("CopyDeviceTo");
}

/// Of "cl_int clFinish(cl_command_queue) C", the function's name.
std::string_view functionIn(std::string_view name) {
    name = trimmed(name.substr(0, name.find('(')));
    return name.substr(name.find_last_of(" *") + 1);
}

class TauDialect final : public ChromeDialect {
public:
    using ChromeDialect::ChromeDialect;

    std::string_view format() const override { return "TAU JSON"; }

    void prepare(const ChromeEventReader& reader, const Progress& progress) override {
        std::uint64_t launches = 0;
        // By row, its slices; or none if one of them can only be a host's.
        std::map<std::string, std::optional<std::uint64_t>> counts;
        reader.read(progress, [&](const ChromeEvent& event) {
            if ((event.phase != 'B' && event.phase != 'X') || event.name.starts_with(".TAU")) return;
            const std::string row = rowKey(event.pid, event.tid);
            if (isCopy(event.name)) m_deviceRows.insert(row);
            const bool isCall = apiOfFunction(functionIn(event.name)).has_value();
            if (isCall && containsAny(event.name, {"Launch", "NDRangeKernel", "EnqueueTask"})) ++launches;
            std::optional<std::uint64_t>& count = counts.try_emplace(row, 0).first->second;
            if (isCall || containsAny(event.name, {"[{", "pthread", "OpenMP", "MPI_", "main"})) count.reset();
            if (count) ++*count;
        });
        for (const auto& [row, count] : counts) {
            if (count && *count <= launches) m_deviceRows.insert(row);
        }
    }

    void addSlice(const ChromeEvent& event) override {
        Record record = recordOf(event, {}, EventKind::Other);
        record.name = trimmed(event.name);
        if (m_deviceRows.contains(rowKey(event.pid, event.tid))) {
            const TrackId device = tracks().device(processOf(event.pid), 0);
            tracks()[device].properties[property::kApi] = toText(m_api);
            record.track = tracks().queue(device, firstNumberIn(event.tid).value_or(0));
            if (!record.name.starts_with(".TAU"))
                record.kind = isCopy(record.name) ? EventKind::Copy : EventKind::Kernel;
            if (record.kind == EventKind::Copy) record.direction = directionIn(record.name);
            record.api = m_api;
        } else {
            record.track = threadOf(event);
            if (const auto api = apiOfFunction(functionIn(record.name))) {
                m_api = *api;
                record.kind = EventKind::Call;
                record.name = functionIn(record.name);
            }
        }
        m_assembler.add(record, event.fields);
    }

private:
    std::set<std::string> m_deviceRows;
    Api m_api = Api::OpenCl;
};

}  // namespace

std::unique_ptr<ChromeDialect> tauDialect(Assembler& assembler, const ChromeSurvey& survey) {
    return survey.hasCategory("TAU") ? std::make_unique<TauDialect>(assembler, survey) : nullptr;
}

}  // namespace lanescope::import
