// The CSV files of rocprof, rocprofv2 and rocprofv3.

#include "core/import/csv/csv_table.h"
#include "core/import/gpu_words.h"
#include "core/import/importers.h"
#include "core/import/rocprof/run.h"

namespace lanescope::import {
namespace {

using Names = std::vector<std::string>;

/// In the order in which they are read, since each needs what the earlier ones say.
enum class Table : std::uint8_t { Agents, Calls, Marks, Counters, Kernels, Operations, Copies, Memory, None };

bool has(const Names& names, std::string_view wanted) {
    return std::ranges::any_of(names, [&](const std::string& name) { return rocprofColumn(name) == wanted; });
}

Table tableOf(const Names& names) {
    const bool isTimed = has(names, column::kStart) && has(names, column::kEnd);
    if (has(names, "Agent_Type") && has(names, "Node_Id")) return Table::Agents;
    if (has(names, "Counter_Name") && has(names, column::kKernelName)) return Table::Counters;
    if (has(names, "Domain") && has(names, "Function") && isTimed) return Table::Calls;
    if (has(names, "Domain") && has(names, "Operation") && isTimed) return Table::Operations;
    if (has(names, "ROCTX_ID") && has(names, "Timestamp")) return Table::Marks;
    if (has(names, column::kKernelName) && (isTimed || has(names, column::kAgent))) return Table::Kernels;
    if (has(names, "Direction") && isTimed) return Table::Copies;
    return has(names, "Kind") && has(names, "Operation") && isTimed ? Table::Memory : Table::None;
}

std::optional<CsvHeader> headerOf(std::string_view text) {
    return findCsvHeader(text, [](const Names& names) { return tableOf(names) != Table::None; });
}

CsvColumn columnOf(const std::string& spelling) {
    using Type = CsvColumn::Type;
    const std::optional<std::string_view> name = rocprofColumn(spelling);
    if (!name) return {spelling, Type::Any, true};
    const Type type =
        isOneOf(*name, {column::kStart, column::kEnd, column::kCorrelation, column::kDispatch, "Timestamp"})
            ? Type::Exact
        : *name == column::kKernelName                                    ? Type::LooseText
        : isOneOf(*name, {"Function", "Message", "Name", "Counter_Name"}) ? Type::Text
                                                                          : Type::Any;
    return {std::string(*name), type, isOneOf(*name, {"Product_Name", "Message"})};
}

struct File {
    std::filesystem::path path;
    Names names;
    Table table;
    /// Counters are read again for the kernels that no other file had.
    bool isSecondReading = false;
};

void addCounter(RocprofRun& run, Fields& row, bool isSecondReading) {
    const std::string_view name = row.takeText("Counter_Name");
    const std::optional<FieldValue> value = row.take("Counter_Value");
    if (!isSecondReading) return run.addCounter(row, name, value ? value->asReal().value_or(0) : 0);
    if (run.hasCounters(row)) run.addWork(EventKind::Kernel, row.takeText(column::kKernelName), row);
}

void addRow(RocprofRun& run, const File& file, Fields& row) {
    switch (file.table) {
    case Table::Agents: {
        const std::int64_t id =
            integerOf(row, "Logical_Node_Id").value_or(integerOf(row, "Node_Id").value_or(0));
        return run.addAgent(id, plainColumnName(row.takeText("Agent_Type")) == "gpu", row);
    }
    case Table::Calls: {
        const std::string_view domain = row.takeText("Domain");
        return run.addHostEvent(domain, row.takeText("Function"), row);
    }
    case Table::Marks: {
        const Time time = row.takeInteger("Timestamp").value_or(0);
        for (const std::string_view name : {column::kStart, column::kEnd}) row.add(numberField(name, time));
        return run.addHostEvent("MARKER", row.takeText("Message"), row);
    }
    case Table::Counters: return addCounter(run, row, file.isSecondReading);
    case Table::Kernels:
        // Before rocprofv3, whose files have a kind, each counter is a column.
        run.rename(row, !findField(row, "Kind"));
        return run.addWork(EventKind::Kernel, row.takeText(column::kKernelName), row);
    case Table::Operations: {
        const std::string_view operation = row.takeText("Operation");
        const std::string_view kernel = row.takeText(column::kKernelName);
        const EventKind kind = operation == "COPY" ? EventKind::Copy : kindOfAmdOperation(operation);
        return run.addWork(kind, kind == EventKind::Kernel && !kernel.empty() ? kernel : operation, row);
    }
    case Table::Copies: return run.addWork(EventKind::Copy, row.takeText("Direction"), row);
    case Table::Memory: return run.addMemoryOperation(row.takeText("Operation"), row);
    case Table::None: break;
    }
}

}  // namespace

bool isRocprofCsv(std::string_view head) {
    return headerOf(head).has_value();
}

bool isStatisticsCsv(std::string_view head) {
    return findCsvHeader(
               head, [](const Names& names) { return has(names, "Calls") && has(names, "TotalDurationNs"); })
        .has_value();
}

bool isIncompleteCsv(std::string_view head) {
    const auto isOfTrace = [](const Names& names) {
        return names.size() > 1 &&
               (has(names, column::kKernelName) || has(names, column::kStart) || has(names, column::kEnd) ||
                std::ranges::find(names, csv::kTrackId) != names.end());
    };
    return findCsvHeader(head, isOfTrace).has_value();
}

void importRocprofCsv(Paths paths, Assembler& assembler, const Progress& progress) {
    RocprofRun run(assembler);
    std::vector<File> files;
    for (const std::filesystem::path& path : paths) {
        Names names = headerOf(readHead(path)).value_or(CsvHeader{}).names;
        const Table table = tableOf(names);
        if (table == Table::Kernels && !has(names, column::kDispatch))
            run.dispatchColumn = column::kCorrelation;
        if (table == Table::Counters) files.push_back({path, names, table, true});
        files.push_back({path, std::move(names), table});
    }
    std::ranges::stable_sort(files, {},
                             [](const File& file) { return std::pair(file.isSecondReading, file.table); });

    for (std::size_t i = 0; i < files.size(); ++i) {
        const Input input(files[i].path, progress.part(Progress::shareOf(i, files.size()),
                                                       Progress::shareOf(i + 1, files.size())));
        const std::optional<CsvHeader> header = headerOf(input.text());
        if (!header) throw NotATrace(refusalOf(input.path(), "it changed while it was read"));
        std::vector<CsvColumn> columns;
        std::ranges::transform(header->names, std::back_inserter(columns), columnOf);
        readCsvRows(input, *header, columns, files[i].isSecondReading ? nullptr : &assembler,
                    [&](Fields& row) { addRow(run, files[i], row); });
        for (const std::string& warning : input.warnings()) assembler.warn(warning);
    }
    assembler.setFormat("rocprof CSV");
}

}  // namespace lanescope::import
