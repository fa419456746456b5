#include <fmt/format.h>
#include <sqlite3.h>

#include "core/base/strings.h"
#include "core/exchange/csv_layout.h"
#include "core/exchange/json_text.h"
#include "core/export/writers.h"

namespace lanescope::exporting {
namespace {

constexpr const char* kSchema = R"(
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
BEGIN;
CREATE TABLE lanescope (manifest TEXT);
CREATE TABLE names (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE tracks (id INTEGER PRIMARY KEY, parent_id INTEGER REFERENCES tracks, kind TEXT, number INTEGER, title TEXT);
CREATE TABLE records (name_id INTEGER REFERENCES names, {});
CREATE VIEW events AS SELECT names.name, tracks.title AS track, records.*
    FROM records JOIN names ON names.id = name_id LEFT JOIN tracks ON tracks.id = track_id;
)";

class Connection {
public:
    explicit Connection(const std::filesystem::path& path) {
        sqlite3* opened = nullptr;
        const int code = ::sqlite3_open_v2(
            path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
        m_handle.reset(opened);
        check(code);
    }

    sqlite3* handle() const { return m_handle.get(); }
    void run(const std::string& sql) const {
        check(::sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
    }
    void check(int code) const {
        if (code != SQLITE_OK && code != SQLITE_DONE)
            throw Error(fmt::format("SQLite says: {}.", ::sqlite3_errmsg(handle())));
    }

private:
    std::unique_ptr<sqlite3, decltype(&::sqlite3_close)> m_handle{nullptr, ::sqlite3_close};
};

/// Adds rows to one table. A trace's texts are only ever bound, and never part of the SQL.
class Inserter {
public:
    Inserter(const Connection& connection, std::string_view table,
             const std::vector<std::string_view>& columns)
        : m_connection(connection) {
        for (const std::string_view column : columns)
            m_positions.emplace(column, std::ssize(m_positions) + 1);
        const std::string sql =
            fmt::format("INSERT INTO {} (\"{}\") VALUES ({})", table, fmt::join(columns, "\", \""),
                        fmt::join(std::vector(columns.size(), '?'), ", "));
        sqlite3_stmt* statement = nullptr;
        connection.check(::sqlite3_prepare_v2(connection.handle(), sql.c_str(), -1, &statement, nullptr));
        m_statement.reset(statement);
    }

    /// Texts must last until insert().
    void set(FieldSpan values) {
        for (const FieldValue& value : values)
            m_connection.check(bind(m_positions.find(value.name)->second, value));
    }

    void insert(std::initializer_list<FieldValue> values) {
        set({values.begin(), values.end()});
        m_connection.check(::sqlite3_step(m_statement.get()));
        ::sqlite3_reset(m_statement.get());
        ::sqlite3_clear_bindings(m_statement.get());
    }

private:
    int bind(int position, const FieldValue& value) {
        sqlite3_stmt* const statement = m_statement.get();
        if (value.isText())
            return ::sqlite3_bind_text64(statement, position, value.text.data(), value.text.size(),
                                         SQLITE_STATIC, SQLITE_UTF8);
        if (value.kind == ValueKind::Real)
            return ::sqlite3_bind_double(statement, position, std::bit_cast<double>(value.bits));
        return ::sqlite3_bind_int64(statement, position, static_cast<std::int64_t>(value.bits));
    }

    const Connection& m_connection;
    std::unique_ptr<sqlite3_stmt, decltype(&::sqlite3_finalize)> m_statement{nullptr, ::sqlite3_finalize};
    TextMap<int> m_positions;
};

void writeTracks(const Trace& trace, const Connection& connection) {
    Inserter tracks(connection, "tracks", {"id", "parent_id", "kind", "number", "title"});
    std::int64_t id = 0;
    for (const Track& track : trace.tracks()) {
        if (track.parent) tracks.set(std::array{numberField("parent_id", toNumber(*track.parent))});
        tracks.insert({numberField("id", id++), textField("kind", toText(track.kind)),
                       numberField("number", track.number), textField("title", trackTitle(track))});
    }
}

}  // namespace

void writeSqlite(Rows& rows, const std::filesystem::path& path) {
    std::vector<std::string_view> columns(csv::kColumns.begin(), csv::kColumns.end());
    std::erase_if(columns,
                  [](std::string_view column) { return column == csv::kName || column == csv::kTrack; });
    const Connection connection(path);
    connection.run(fmt::format(fmt::runtime(kSchema), fmt::format("\"{}\"", fmt::join(columns, "\", \""))));
    Inserter(connection, "lanescope", {"manifest"}).insert({textField("manifest", rows.manifest(0))});
    writeTracks(rows.trace(), connection);

    columns.emplace_back("name_id");
    Inserter names(connection, "names", {"id", "name"});
    Inserter records(connection, "records", columns);
    TextMap<std::int64_t> nameIds;
    rows.forEach([&](const Row& row) {
        const Record& record = row.record;
        const std::int64_t nameId = findOrMake(nameIds, record.name, [&] {
            names.insert({numberField("id", std::ssize(nameIds)), textField("name", record.name)});
            return std::ssize(nameIds);
        });
        const std::string fields = row.fields.empty() ? "" : toJsonObject(row.fields);
        if (!fields.empty()) records.set(std::array{textField(csv::kFields, fields)});
        records.set(row.attributes);
        records.insert({numberField("name_id", nameId), numberField(csv::kTrackId, toNumber(record.track)),
                        numberField(csv::kStart, record.start),
                        numberField(csv::kDuration, record.end - record.start)});
    });
    connection.run("COMMIT");
}

}  // namespace lanescope::exporting
