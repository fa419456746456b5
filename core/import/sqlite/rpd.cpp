// The .rpd files of rocmProfileData, which have rocpd's schema 2.

#include <fmt/core.h>

#include <cmath>

#include "core/import/gpu_words.h"
#include "core/import/sqlite/database.h"

namespace lanescope::import {
namespace {

void dropIds(Fields& row) {
    row.dropIf([](const FieldValue& field) { return field.name == "id" || field.name.ends_with("_id"); });
}

void readCalls(Database& database, Assembler& assembler) {
    const std::string sql = fmt::format(
        "SELECT A.*, N.string AS name, S.string AS args FROM rocpd_api A LEFT JOIN rocpd_string N ON N.id = "
        "A.apiName_id "
        "LEFT JOIN {} S ON S.id = A.args_id",
        database.has("rocpd_ustring") ? "rocpd_ustring" : "rocpd_string");
    TrackTree& tracks = assembler.tracks();
    Database::forEachRow(database.select("rocpd_api", sql), [&](Fields& row) {
        const TrackId process = tracks.process(row.takeInteger("pid").value_or(0));
        Record record{.track = tracks.thread(process, row.takeInteger("tid").value_or(0)),
                      .name = row.takeText("name"),
                      .start = takeTime(row, "start"),
                      .end = takeTime(row, "end")};
        if (record.name == "UserMarker") {
            record.kind = EventKind::Marker;
            record.name = row.takeText("args");
            record.track = tracks.markers(record.track);
        } else if (apiOfFunction(record.name)) {
            record.kind = EventKind::Call;
            record.correlation = integerOf(row, "id").value_or(0);
        }
        dropIds(row);
        assembler.add(record, row);
    });
}

Dim3 takeSize(Fields& row, std::string_view stem) {
    const auto take = [&](char axis) {
        return static_cast<std::uint32_t>(row.takeInteger(std::string(stem) + axis).value_or(0));
    };
    return {take('X'), take('Y'), take('Z')};
}

void readOperations(Database& database, Assembler& assembler) {
    std::string columns = "O.*, D.string AS description, T.string AS type";
    std::string joins =
        " LEFT JOIN rocpd_string D ON D.id = O.description_id LEFT JOIN rocpd_string T ON T.id = O.opType_id";
    if (database.has("rocpd_api_ops") && database.has("rocpd_api")) {
        columns += ", L.api_id, A.pid, N.string AS caller";
        joins +=
            " LEFT JOIN (SELECT op_id, min(api_id) AS api_id FROM rocpd_api_ops GROUP BY op_id) L ON L.op_id "
            "= O.id "
            "LEFT JOIN rocpd_api A ON A.id = L.api_id LEFT JOIN rocpd_string N ON N.id = A.apiName_id";
        for (const std::string_view details : {"rocpd_kernelapi", "rocpd_copyapi"}) {
            if (!database.has(details)) continue;
            columns += fmt::format(", {}.*", details);
            joins += fmt::format(" LEFT JOIN {0} ON {0}.api_ptr_id = L.api_id", details);
        }
    }
    TrackTree& tracks = assembler.tracks();
    Database::forEachRow(
        database.select("rocpd_op", "SELECT " + columns + " FROM rocpd_op O" + joins), [&](Fields& row) {
            const std::optional<std::int64_t> pid = row.takeInteger("pid");
            const TrackId device = tracks.device(pid ? tracks.process(*pid) : tracks.soleProcess(),
                                                 row.takeInteger("gpuId").value_or(0));
            const std::string_view type = textOf(row, "type");
            const std::string_view description = row.takeText("description");
            Record record{.track = tracks.queue(device, row.takeInteger("queueId").value_or(0)),
                          .kind = type == "Memcpy"   ? EventKind::Copy
                                  : type == "Memset" ? EventKind::Fill
                                                     : kindOfAmdOperation(type),
                          .name = description.empty() ? type : description,
                          .start = takeTime(row, "start"),
                          .end = takeTime(row, "end"),
                          .correlation = static_cast<std::uint64_t>(integerOf(row, "api_id").value_or(0))};
            const std::string_view caller = row.takeText("caller");
            if (record.kind == EventKind::Kernel) {
                const Dim3 grid = takeSize(row, "grid");
                const Dim3 block = takeSize(row, "workgroup");
                // The grid is as the call had it, and these two count work-items.
                const bool countsItems =
                    isOneOf(caller, {"hipExtModuleLaunchKernel", "hipHccModuleLaunchKernel"});
                record.geometry = countsItems ? Geometry::ofWorkItems(grid, block) : Geometry{grid, block};
            } else {
                record.bytes = row.takeInteger("size").value_or(0);
                if (record.kind == EventKind::Copy) record.direction = directionIn(record.name);
            }
            dropIds(row);
            assembler.add(record, row);
        });
}

}  // namespace

void importRpd(Database& database, Assembler& assembler) {
    assembler.setFormat("RPD database");
    readCalls(database, assembler);
    readOperations(database, assembler);
    TrackTree& tracks = assembler.tracks();
    // The monitor numbers devices in a way of its own.
    database.forEachRow("rocpd_monitor", [&](Fields& row) {
        const std::string owner = fmt::format("Monitor of {} {}", textOf(row, "deviceType"),
                                              integerOf(row, "deviceId").value_or(0));
        const TrackId counter =
            tracks.counter(tracks.other(tracks.soleProcess(), owner), textOf(row, "monitorType"));
        const FieldValue* value = findField(row, "value");
        assembler.addSample(counter, takeTime(row, "start"), value ? value->asReal().value_or(NAN) : NAN);
    });
}

}  // namespace lanescope::import
