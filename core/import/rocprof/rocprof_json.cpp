// The results.json of rocprofv3, which is not in Chrome's format.

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/exchange/json_cursor.h"
#include "core/import/importers.h"
#include "core/import/rocprof/run.h"

namespace lanescope::import {
namespace {

/// Thrown once nothing more can be read.
class EndOfText : public std::exception {};

/// "dispatch_info.agent_id.handle" gives "agent_id".
std::string_view withoutWrappers(std::string_view name) {
    for (const std::string_view prefix : {"dispatch_data.", "dispatch_info.", "record_counter."}) {
        if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
    }
    for (const std::string_view suffix : {".handle", ".internal", ".value"}) {
        if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
    }
    return name.starts_with("retval.") ? "retval" : name;
}

class ProcessReader {
public:
    ProcessReader(const Input& input, Input::Pass& pass, Assembler& assembler, const char* at)
        : m_input(input), m_pass(pass), m_assembler(assembler), m_cursor(at, m_texts) {}

    /// Returns where the process's object ends.
    const char* read() {
        // The records need the tables, which come first unless a tool has sorted the keys.
        std::vector<std::pair<bool, const char*>> deferred;
        m_cursor.object([&](std::string_view key) {
            if (key != "buffer_records" && key != "callback_records") return readTable(key);
            const bool areCounters = key == "callback_records";
            if (m_hasTables && deferred.empty()) return readRecords(areCounters);
            deferred.emplace_back(areCounters, m_cursor.skipValue().data());
        });
        const char* const end = m_cursor.position();
        std::ranges::sort(deferred, std::greater());
        for (const auto& [areCounters, at] : deferred) {
            m_cursor.moveTo(at);
            readRecords(areCounters);
        }
        addKernelsOfCounters();
        return end;
    }

private:
    struct Symbol {
        std::string name;
        std::vector<FieldValue> registers;
    };

    struct Domain {
        std::string name;
        std::vector<std::string> operations;
    };

    RocprofRun& run() {
        if (!m_run) m_run.emplace(m_assembler, m_process ? *m_process : m_assembler.tracks().soleProcess());
        return *m_run;
    }

    /// Visits each object of an array. A broken one costs only itself.
    void forEachRecord(const std::function<void(Fields&)>& visit) {
        if (m_cursor.peek() != '[') return void(m_cursor.skipValue());
        m_cursor.expect('[');
        while (!m_cursor.take(']')) {
            m_cursor.peek();
            const char* const start = m_cursor.position();
            m_pass.reach(start);
            m_texts.clear();
            m_row.clear();
            try {
                m_cursor.readFlattened(m_row);
            } catch (const BadJson& error) {
                skipBroken(start, error.at);
                continue;
            }
            for (FieldValue& field : m_row) field.name = withoutWrappers(field.name);
            visit(m_row);
            m_cursor.take(',');
        }
    }

    void skipBroken(const char* start, const char* error) {
        const std::string_view text = m_input.text();
        const std::string_view rest = text.substr(start - text.data());
        if (trimmed(text.substr(error - text.data())).empty()) {
            m_assembler.skip("cut off where the file ends early");
            throw EndOfText();
        }
        m_assembler.skip("of JSON that could not be read",
                         [&] { return "byte " + formatCount(start - text.data()); });
        // It ends where its braces close. If some are missing, the next record is the one that starts as this
        // did; objects within one follow a colon.
        const std::string_view opening = rest.substr(0, rest.find(':'));
        int depth = 0;
        for (std::size_t at = 0; at < rest.size(); ++at) {
            if (at > 0 && rest[at] == '{' && rest.substr(at).starts_with(opening) &&
                trimmed(rest.substr(0, at)).ends_with(','))
                return m_cursor.moveTo(rest.data() + at);
            depth += rest[at] == '{' ? 1 : rest[at] == '}' ? -1 : 0;
            if (rest[at] != '}' || depth > 0) continue;
            m_cursor.moveTo(rest.data() + at + 1);
            if (m_cursor.peek() == ']' || (m_cursor.take(',') && m_cursor.peek() == '{')) return;
        }
        m_assembler.warn("No whole record follows the broken one, so the rest of the file is left out.");
        throw EndOfText();
    }

    void readTable(std::string_view key) {
        if (key == "metadata") {
            readMetadata();
        } else if (key == "agents") {
            // The run cannot start before its process is known.
            m_agents = m_cursor.skipValue();
        } else if (key == "counters") {
            forEachRecord(
                [&](Fields& row) { m_counterNames[integerOf(row, "id").value_or(0)] = textOf(row, "name"); });
        } else if (key == "kernel_symbols") {
            forEachRecord([&](Fields& row) { addSymbol(row); });
            m_hasTables = !m_domains.empty() && m_process;
        } else if (key == "strings") {
            m_cursor.object([&](std::string_view table) { readStrings(table); });
        } else {
            m_cursor.skipValue();
        }
    }

    void readMetadata() {
        std::vector<std::string> command;
        Fields facts;
        m_cursor.object([&](std::string_view key) {
            if (key == "command" && m_cursor.peek() == '[')
                return m_cursor.array([&] { command.emplace_back(m_cursor.scalar()); });
            key == "node" ? m_cursor.readFlattened(facts) : m_cursor.readField(key, facts);
        });
        const std::string name = command.empty() ? "" : std::filesystem::path(command[0]).filename().string();
        m_process =
            m_assembler.tracks().add({TrackKind::Process, {}, integerOf(facts, "pid").value_or(0), name});
        if (!m_assembler.info().command.empty()) return;
        m_assembler.info().command = command;
        m_assembler.info().host = textOf(facts, "hostname");
    }

    void addSymbol(Fields& row) {
        Symbol& symbol = m_symbols[integerOf(row, "kernel_id").value_or(0)];
        symbol.name = textOf(row, "formatted_kernel_name");
        if (symbol.name.empty()) symbol.name = textOf(row, "kernel_name");
        for (const std::string_view name : {"arch_vgpr_count", "accum_vgpr_count", "sgpr_count"}) {
            if (const auto count = integerOf(row, name))
                symbol.registers.push_back(numberField(name, *count));
        }
    }

    void readStrings(std::string_view table) {
        if (table == "marker_api")
            return forEachRecord(
                [&](Fields& row) { m_messages[integerOf(row, "key").value_or(0)] = textOf(row, "value"); });
        if (table != "buffer_records") return void(m_cursor.skipValue());
        m_cursor.array([&] {
            Domain& domain = m_domains.emplace_back();
            m_cursor.object([&](std::string_view key) {
                if (key == "operations")
                    return m_cursor.array([&] { domain.operations.emplace_back(m_cursor.scalar()); });
                const std::string_view value = m_cursor.scalar();
                if (key == "kind") domain.name = value;
            });
        });
    }

    void readRecords(bool areCounters) {
        forEachJsonObject(std::exchange(m_agents, {}), [&](Fields& agent) {
            constexpr std::int64_t kGpu = 2;
            const std::int64_t id = agent.takeInteger("id.handle").value_or(0);
            agent.dropIf([](const FieldValue& fact) {
                return fact.role == FieldValue::Role::Json || contains(fact.name, ".");
            });
            run().rename(agent);
            run().addAgent(id, integerOf(agent, "type") == kGpu, agent);
        });
        m_cursor.object([&](std::string_view key) {
            const std::string list(key);
            if (areCounters && list == "counter_collection") {
                m_cursor.peek();
                m_counterRecords = m_cursor.position();
                forEachRecord([&](Fields& row) { addCounters(row); });
            } else {
                forEachRecord([&](Fields& row) { addRecord(list, row); });
            }
        });
    }

    void addCounters(Fields& row) {
        run().rename(row);
        forEachJsonObject(textOf(row, "records"), [&](Fields& counter) {
            for (FieldValue& field : counter) field.name = withoutWrappers(field.name);
            const std::int64_t id = integerOf(counter, "counter_id").value_or(0);
            const FieldValue* value =
                findField(counter, findField(counter, "value") ? "value" : "counter_value");
            const std::string& name =
                m_counterNames.try_emplace(id, fmt::format("counter {}", id)).first->second;
            if (value) run().addCounter(row, name, value->asReal().value_or(0));
        });
    }

    /// Those that were not traced as well.
    void addKernelsOfCounters() {
        if (!m_counterRecords) return;
        m_cursor.moveTo(m_counterRecords);
        forEachRecord([&](Fields& row) {
            row.drop({"records", "size"});
            run().rename(row);
            if (run().hasCounters(row)) addKernel(row);
        });
    }

    void addKernel(Fields& row) {
        const Symbol& symbol = m_symbols[integerOf(row, "Kernel_Id").value_or(0)];
        row.add(symbol.registers);
        run().rename(row);
        run().addWork(EventKind::Kernel, symbol.name.empty() ? "(unnamed kernel)" : symbol.name, row);
    }

    void addRecord(const std::string& list, Fields& row) {
        static const Domain kUnknown;
        const auto kind = static_cast<std::size_t>(row.takeInteger("kind").value_or(-1));
        const auto number = static_cast<std::size_t>(row.takeInteger("operation").value_or(-1));
        const Domain& domain = kind < m_domains.size() ? m_domains[kind] : kUnknown;
        const std::string_view operation =
            number < domain.operations.size() ? domain.operations[number] : list;
        row.drop({"size"});
        row.dropIf([](const FieldValue& field) {
            return field.name.starts_with("correlation_id.") && field.asInteger() == 0;
        });
        run().rename(row);
        if (!findField(row, column::kStart))
            return m_assembler.warn(fmt::format("The file's \"{}\" records are not shown.", list));
        const auto is = [&](std::string_view domainName, std::string_view listName) {
            return domain.name.empty() ? list == listName : domain.name == domainName;
        };
        if (is("KERNEL_DISPATCH", "kernel_dispatch")) return addKernel(row);
        if (is("MEMORY_COPY", "memory_copy")) return run().addWork(EventKind::Copy, operation, row);
        if (is("MEMORY_ALLOCATION", "memory_allocation") || is("SCRATCH_MEMORY", "scratch_memory"))
            return run().addMemoryOperation(operation, row);

        forEachJsonObject(row.takeText("args"), [&](Fields& argument) {
            row.addText(row.keep(std::string(textOf(argument, "name"))),
                        std::string(argument.takeText("value")));
        });
        const auto message = m_messages.find(integerOf(row, column::kCorrelation).value_or(0));
        const bool hasMessage = message != m_messages.end() && list == "marker_api";
        run().addHostEvent(domain.name.empty() ? list : domain.name, hasMessage ? message->second : operation,
                           row);
    }

    const Input& m_input;
    Input::Pass& m_pass;
    Assembler& m_assembler;
    TextStore m_texts;
    JsonCursor m_cursor;
    Fields m_row;

    std::optional<TrackId> m_process;
    std::optional<RocprofRun> m_run;
    std::string_view m_agents;
    std::vector<Domain> m_domains;
    std::map<std::int64_t, Symbol> m_symbols;
    std::map<std::int64_t, std::string> m_counterNames;
    std::map<std::int64_t, std::string> m_messages;
    bool m_hasTables = false;
    const char* m_counterRecords = nullptr;
};

}  // namespace

void importRocprofJson(const Input& input, const char* processes, Assembler& assembler) {
    assembler.setFormat("rocprofv3 JSON");
    Input::Pass pass(input.text(), input.progress());
    TextStore texts;
    JsonCursor cursor(processes, texts);
    try {
        // The first versions had one process, and no list.
        if (cursor.peek() == '{')
            return void(ProcessReader(input, pass, assembler, cursor.position()).read());
        cursor.array([&] { cursor.moveTo(ProcessReader(input, pass, assembler, cursor.position()).read()); });
    } catch (const EndOfText&) {
        return;
    } catch (const BadJson& error) {
        assembler.warn(fmt::format("The JSON is cut or broken at byte {}; what came before is shown.",
                                   formatCount(error.at - input.text().data())));
    }
}

}  // namespace lanescope::import
