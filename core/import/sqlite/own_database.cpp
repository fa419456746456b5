// Lanescope's own export.

#include "core/exchange/json_cursor.h"
#include "core/import/own_records.h"
#include "core/import/sqlite/database.h"

namespace lanescope::import {

void importOwnDatabase(Database& database, Assembler& assembler) {
    std::string manifest;
    database.forEachRow("lanescope", [&](Fields& row) { manifest = textOf(row, "manifest"); });
    OwnRecords records(assembler, manifest);
    Fields fields;
    const std::string sql = "SELECT R.*, N.name FROM records R LEFT JOIN names N ON N.id = R.name_id";
    Database::forEachRow(database.select("records", sql), [&](Fields& row) {
        fields.clear();
        readJsonObject(textOf(row, "fields"), fields);
        records.addRow(row, fields);
    });
    assembler.setFormat("Lanescope's SQLite");
}

}  // namespace lanescope::import
