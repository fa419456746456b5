// Lanescope's own export.

#include "core/exchange/csv_layout.h"
#include "core/exchange/json_cursor.h"
#include "core/import/csv/csv_table.h"
#include "core/import/importers.h"
#include "core/import/own_records.h"

namespace lanescope::import {
namespace {

using Type = CsvColumn::Type;

bool isOwnHeader(const std::vector<std::string>& names) {
    const auto has = [&](std::string_view wanted) {
        return std::ranges::any_of(
            names, [&](const std::string& name) { return plainColumnName(name) == plainColumnName(wanted); });
    };
    return has("kind") && has(csv::kName) && has(csv::kStart) && has(csv::kDuration);
}

CsvColumn columnOf(std::string_view spelling) {
    const auto known = std::ranges::find(csv::kColumns, plainColumnName(spelling), plainColumnName);
    if (known == csv::kColumns.end()) return {std::string(csv::unguarded(spelling)), Type::Any, true};
    const Type type = isOneOf(*known, {csv::kStart, csv::kDuration, "correlation", "bytes"}) ? Type::Exact
                      : isOneOf(*known, {csv::kName, csv::kTrack, csv::kFields, "result"})   ? Type::Text
                                                                                             : Type::Any;
    return {std::string(*known), type, !isOneOf(*known, {csv::kStart, csv::kDuration})};
}

}  // namespace

bool isOwnCsv(std::string_view head) {
    return findCsvHeader(head, isOwnHeader).has_value();
}

void importOwnCsv(const Input& input, Assembler& assembler) {
    const std::optional<CsvHeader> header = findCsvHeader(input.text(), isOwnHeader);
    if (!header) throw NotATrace(refusalOf(input.path(), "it changed while it was read"));
    std::vector<CsvColumn> columns;
    for (const std::string& name : header->names) columns.push_back(columnOf(name));

    // Sorting in a spreadsheet can put the manifest's rows anywhere.
    std::map<std::int64_t, std::string> pieces;
    readCsvRows(input, *header, columns, nullptr, [&](Fields& row) {
        const std::string_view piece = textOf(row, csv::kFields);
        if (textOf(row, "kind") == csv::kManifestKind && !piece.empty())
            pieces[integerOf(row, csv::kTrackId).value_or(0)] = piece.substr(1);
    });
    std::string manifest;
    for (const auto& [number, piece] : pieces) manifest += piece;

    OwnRecords records(assembler, manifest);
    Fields fields;
    readCsvRows(input, *header, columns, &assembler, [&](Fields& row) {
        if (textOf(row, "kind") == csv::kManifestKind) return;
        fields.clear();
        for (FieldValue& cell : row) {
            if (cell.isText()) cell.text = csv::unguarded(cell.text);
            if (std::ranges::find(csv::kColumns, cell.name) == csv::kColumns.end()) fields.add(cell);
        }
        const std::string_view others = textOf(row, csv::kFields);
        if (!others.empty() && !readJsonObject(others, fields)) fields.add(textField(csv::kFields, others));
        records.addRow(row, fields);
    });
    assembler.setFormat("Lanescope's CSV");
}

}  // namespace lanescope::import
