// rocpd's schema 3, which rocprofv3 and ROCm Systems Profiler write.

#include <fmt/core.h>

#include "core/exchange/json_cursor.h"
#include "core/import/gpu_words.h"
#include "core/import/rocprof/run.h"
#include "core/import/sqlite/database.h"

namespace lanescope::import {
namespace {

/// Ids hold only within a `guid`, so that files can be merged.
std::string join(std::string_view table, std::string_view alias, std::string_view id) {
    return fmt::format(" LEFT JOIN rocpd_{0} {1} ON {1}.id = {2} AND {1}.guid = R.guid", table, alias, id);
}

/// All of a table's rows for one process, with their event and thread.
std::string recordsOf(std::string_view table, std::string_view columns, const std::string& joins = {}) {
    return fmt::format(
        "SELECT R.*, E.stack_id AS Correlation_Id, T.tid AS real_tid{} FROM rocpd_{} R{}{}{} "
        "WHERE R.guid = ?1 AND R.pid = ?2",
        columns, table, join("event", "E", "R.event_id"), join("info_thread", "T", "R.tid"), joins);
}

class ProcessReader {
public:
    ProcessReader(Database& database, Assembler& assembler, Fields& process)
        : m_database(database),
          m_assembler(assembler),
          m_key{textField({}, textOf(process, "guid")),
                numberField({}, integerOf(process, "id").value_or(0))},
          m_process(addProcess(process)),
          m_run(assembler, m_process) {}

    void read() {
        readAgents();
        readRegions();
        readKernels();
        readMemory();
        readSamples();
        forEach("rocpd_info_thread", "SELECT tid, name FROM rocpd_info_thread WHERE guid = ?1 AND pid = ?2",
                [&](Fields& row) {
                    const std::string_view name = textOf(row, "name");
                    TrackTree& tracks = m_assembler.tracks();
                    if (!name.empty())
                        tracks[tracks.thread(m_process, integerOf(row, "tid").value_or(0))].name = name;
                });
    }

private:
    TrackId addProcess(Fields& process) {
        std::string_view command = textOf(process, "command");
        if (m_assembler.info().command.empty() && !command.empty())
            m_assembler.info().command = {std::string(command)};
        Track track{TrackKind::Process,
                    {},
                    integerOf(process, "pid").value_or(0),
                    std::filesystem::path(takeUpTo(command, ' ')).filename()};
        // The rest of the environment may hold secrets.
        Fields environment;
        readJsonObject(textOf(process, "environment"), environment);
        for (const std::string_view name :
             {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"}) {
            if (const auto rank = integerOf(environment, name))
                track.properties.try_emplace(property::kRank, std::to_string(*rank));
        }
        return m_assembler.tracks().add(track);
    }

    void forEach(std::string_view table, const std::string& sql, const std::function<void(Fields&)>& visit) {
        Database::forEachRow(m_database.select(table, sql, m_key), visit);
    }

    /// Leaves what is of interest, under rocprof's names.
    void tidy(Fields& row) {
        if (const auto tid = row.takeInteger("real_tid")) {
            row.drop({"tid"});
            row.add(numberField("tid", *tid));
        }
        row.drop({"id", "guid", "nid", "pid", "event_id", "name_id", "region_name_id"});
        row.dropIf([](const FieldValue& field) { return field.text == "{}"; });
        m_run.rename(row);
    }

    void readAgents() {
        forEach("rocpd_info_agent",
                "SELECT * FROM rocpd_info_agent WHERE guid = ?1 AND pid = ?2 ORDER BY type_index",
                [&](Fields& row) {
                    const std::int64_t id = integerOf(row, "id").value_or(0);
                    row.drop({"extdata"});
                    tidy(row);
                    m_run.addAgent(id, row.takeText("type") == "GPU", row);
                });
    }

    void addHostEvent(Fields& row, FieldSpan arguments = {}) {
        const std::string_view domain = row.takeText("domain");
        std::string_view name = row.takeText("function");
        Fields details;
        readJsonObject(row.takeText("details"), details);
        if (const std::string_view message = details.takeText("message"); !message.empty()) name = message;
        tidy(row);
        row.add(details);
        row.add(arguments);
        m_run.addHostEvent(domain, name, row);
    }

    void readRegions() {
        // No index leads from an event to its arguments, so both are read in the events' order.
        Database::Rows arguments = m_database.select(
            "rocpd_arg",
            "SELECT event_id, name, value FROM rocpd_arg WHERE guid = ?1 ORDER BY event_id, position",
            FieldSpan(m_key).first(1));
        Fields argument;
        bool hasArgument = arguments.next(argument);
        const std::string sql =
            recordsOf("region", ", N.string AS function, C.string AS domain, E.extdata AS details",
                      join("string", "N", "R.name_id") + join("string", "C", "E.category_id"));
        forEach("rocpd_region", sql + (hasArgument ? " ORDER BY R.event_id" : ""), [&](Fields& row) {
            const std::optional<std::int64_t> event = integerOf(row, "event_id");
            Fields own;
            for (; hasArgument && integerOf(argument, "event_id") <= event;
                 hasArgument = arguments.next(argument)) {
                if (integerOf(argument, "event_id") == event)
                    own.addText(own.keep(std::string(textOf(argument, "name"))),
                                std::string(argument.takeText("value")));
            }
            addHostEvent(row, own);
        });
    }

    void readKernels() {
        if (m_database.has("rocpd_pmc_event") && m_database.has("rocpd_info_pmc")) {
            forEach("rocpd_kernel_dispatch",
                    "SELECT K.dispatch_id AS Dispatch_Id, P.name, R.value FROM rocpd_pmc_event R JOIN "
                    "rocpd_kernel_dispatch K "
                    "ON K.event_id = R.event_id AND K.guid = R.guid" +
                        join("info_pmc", "P", "R.pmc_id") + " WHERE K.guid = ?1 AND K.pid = ?2",
                    [&](Fields& row) {
                        if (const FieldValue* value = findField(row, "value"))
                            m_run.addCounter(row, textOf(row, "name"), value->asReal().value_or(0));
                    });
        }
        const std::string sql = recordsOf(
            "kernel_dispatch",
            ", coalesce(nullif(S.display_name, ''), S.kernel_name) AS Kernel_Name, S.arch_vgpr_count, "
            "S.accum_vgpr_count, S.sgpr_count, Q.name AS queue",
            join("info_kernel_symbol", "S", "R.kernel_id") + join("info_queue", "Q", "R.queue_id"));
        forEach("rocpd_kernel_dispatch", sql, [&](Fields& row) {
            // "Queue 0" has the id 16.
            if (const auto number = firstNumberIn(row.takeText("queue"))) {
                row.drop({"queue_id"});
                row.add(numberField("queue_id", *number));
            }
            tidy(row);
            m_run.addWork(EventKind::Kernel, row.takeText(column::kKernelName), row);
        });
    }

    void readMemory() {
        forEach("rocpd_memory_copy",
                recordsOf("memory_copy", ", N.string AS Direction", join("string", "N", "R.name_id")),
                [&](Fields& row) {
                    row.add(numberField("Bytes", row.takeInteger("size").value_or(0)));
                    tidy(row);
                    m_run.addWork(EventKind::Copy, row.takeText("Direction"), row);
                });
        forEach("rocpd_memory_allocate", recordsOf("memory_allocate", ""), [&](Fields& row) {
            row.add(numberField("Allocation_Size", row.takeInteger("size").value_or(0)));
            const std::string_view level = row.takeText("level");
            const std::string operation = fmt::format("{} {}", level, row.takeText("type"));
            tidy(row);
            m_run.addMemoryOperation(operation, row);
        });
    }

    /// Records of no length, and counters that are sampled over time.
    void readSamples() {
        if (!m_database.has("rocpd_track")) return;
        const bool hasCounters = m_database.has("rocpd_pmc_event") && m_database.has("rocpd_info_pmc");
        const std::string sql =
            fmt::format(
                "SELECT R.timestamp AS start, R.timestamp AS end, K.tid, T.tid AS real_tid, N.string AS "
                "function, "
                "C.string AS domain, E.extdata AS details{} FROM rocpd_sample R",
                hasCounters ? ", V.value, P.name AS counter, P.units" : "") +
            join("track", "K", "R.track_id") + join("info_thread", "T", "K.tid") +
            join("string", "N", "K.name_id") + join("event", "E", "R.event_id") +
            join("string", "C", "E.category_id") +
            (hasCounters ? " LEFT JOIN rocpd_pmc_event V ON V.event_id = R.event_id AND V.guid = R.guid" +
                               join("info_pmc", "P", "V.pmc_id")
                         : "") +
            " WHERE R.guid = ?1 AND K.pid = ?2";
        forEach("rocpd_sample", sql, [&](Fields& row) {
            const FieldValue* value = findField(row, "value");
            if (!value) return addHostEvent(row);
            const std::string_view track = textOf(row, "function");
            const std::string_view counter = textOf(row, "counter");
            const std::string title =
                contains(track, counter) ? std::string(track) : fmt::format("{}: {}", track, counter);
            m_assembler.addSample(m_assembler.tracks().counter(m_process, title, textOf(row, "units")),
                                  integerOf(row, "start").value_or(Record::kNoTime),
                                  value->asReal().value_or(0));
        });
    }

    Database& m_database;
    Assembler& m_assembler;
    std::array<FieldValue, 2> m_key;
    TrackId m_process;
    RocprofRun m_run;
};

}  // namespace

void importRocpd(Database& database, Assembler& assembler) {
    assembler.setFormat("rocpd database");
    database.forEachRow("rocpd_info_node",
                        [&](Fields& node) { assembler.info().host = textOf(node, "hostname"); });
    database.forEachRow("rocpd_info_process",
                        [&](Fields& process) { ProcessReader(database, assembler, process).read(); });
    if (assembler.tracks().size() == 0)
        assembler.warn("The database lists no process, so none of its records can be placed.");
}

}  // namespace lanescope::import
