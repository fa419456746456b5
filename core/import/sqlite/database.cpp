#include "core/import/sqlite/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "core/exchange/json_cursor.h"
#include "core/import/importers.h"

namespace lanescope::import {
namespace {

namespace fs = std::filesystem;

constexpr int kStepsPerCall = 10'000;
// No row takes under 4 bytes, and no query of ours so many steps for each byte before it gives a row.
constexpr std::uint64_t kSmallestRow = 4;
constexpr std::uint64_t kMostStepsPerByte = 100;
constexpr std::uint64_t kFreeSteps = 20'000'000;
constexpr std::uint64_t kRowsPerReport = 4096;

[[noreturn]] void refuseEndlessView(std::string_view table) {
    throw OverLimit(fmt::format("its view '{}' makes up far more than the file can hold", table));
}

std::string quotedName(std::string_view name) {
    std::string quoted = "\"";
    for (const char letter : name) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

std::string uriOf(const fs::path& path, std::string_view options) {
    std::string uri = "file://";
    for (const char letter : fs::absolute(path).string())
        uri += contains("%?#", {&letter, 1}) ? fmt::format("%{:02x}", letter) : std::string(1, letter);
    return uri.append("?").append(options);
}

}  // namespace

/// What a writer has not merged yet lies in a file beside the database, and reading that changes both. So
/// then they are copied.
fs::path Database::placeToOpen() {
    std::error_code error;
    const fs::path original = fs::weakly_canonical(m_input.path(), error);
    std::vector<std::string> endings;
    for (const char* ending : {"-wal", "-journal"}) {
        const std::uintmax_t size = fs::file_size(original.string() + ending, error);
        if (error || size == 0 || m_input.isUnpacked()) continue;
        endings.emplace_back(ending);
        m_size += size;
    }
    if (endings.empty() && !m_input.isUnpacked()) return m_input.path();

    const fs::path copy = m_copy.emplace("lanescope-import").path() / "trace.db";
    endings.emplace_back();
    for (const std::string& ending : endings) {
        const fs::path target = copy.string() + ending;
        const fs::path source =
            ending.empty() ? m_input.pathOfContent() : fs::path(original.string() + ending);
        if (!fs::copy_file(source, target, error))
            throw Error(refusalOf(m_input.path(), "a temporary copy of it could not be made (" +
                                                      error.message() + "; TMPDIR chooses the folder)"));
        fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write, error);
    }
    return copy;
}

Database::Database(const Input& input, Assembler& assembler)
    : m_input(input),
      m_assembler(assembler),
      m_connection(nullptr, ::sqlite3_close),
      m_size(input.text().size()) {
    const fs::path path = placeToOpen();
    sqlite3* connection = nullptr;
    const int flags =
        SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | (m_copy ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    const int opened =
        ::sqlite3_open_v2(uriOf(path, m_copy ? "" : "immutable=1").c_str(), &connection, flags, nullptr);
    m_connection.reset(connection);
    if (opened == SQLITE_OK) {
        ::sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, kMaxTextLength);
        ::sqlite3_progress_handler(connection, kStepsPerCall, onProgress, this);
        // The last lets it read a file that is shorter than its header says. Nothing is written.
        ::sqlite3_exec(connection,
                       "PRAGMA trusted_schema = OFF; PRAGMA query_only = ON; PRAGMA writable_schema = ON",
                       nullptr, nullptr, nullptr);
        m_tables.emplace("sqlite_master");
        forEachRow(select("sqlite_master", "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"),
                   [&](Fields& row) { m_tables.emplace(textOf(row, "name")); });
    }
    if (m_tables.size() <= 1 && ::sqlite3_errcode(connection) != SQLITE_OK &&
        ::sqlite3_errcode(connection) != SQLITE_DONE)
        throw Error(refusalOf(input.path(),
                              fmt::format("it is a damaged database ({})", ::sqlite3_errmsg(connection))));
    forEachRow(select("sqlite_master", "PRAGMA page_size"),
               [&](Fields& row) { m_pageSize = integerOf(row, "page_size").value_or(0); });
}

Database::~Database() = default;

int Database::onProgress(void* database) {
    Database& self = *static_cast<Database*>(database);
    self.m_steps += kStepsPerCall;
    return self.m_input.progress().stop().stop_requested() ||
                   self.m_steps > kFreeSteps + kMostStepsPerByte * self.m_size
               ? 1
               : 0;
}

void Database::reportFailure(std::string_view table, int code) {
    if (m_input.progress().stop().stop_requested()) throw Cancelled();
    if (code == SQLITE_INTERRUPT) refuseEndlessView(table);
    if (code == SQLITE_TOOBIG) refuseLongText();
    m_assembler.warn(
        fmt::format("Not all of the table '{}' could be read ({}); the rest of the file is shown.", table,
                    ::sqlite3_errmsg(m_connection.get())));
}

Database::Rows Database::select(std::string_view table, std::string sql, FieldSpan parameters) {
    Rows rows;
    if (!has(table)) return rows;
    if (sql.empty()) sql = "SELECT * FROM " + quotedName(table);
    sqlite3_stmt* statement = nullptr;
    if (const int code = ::sqlite3_prepare_v2(m_connection.get(), sql.c_str(), -1, &statement, nullptr);
        code != SQLITE_OK) {
        reportFailure(table, code);
        return rows;
    }
    rows.m_database = this;
    rows.m_table = table;
    rows.m_statement.reset(statement);
    for (int i = 0; i < ::sqlite3_column_count(statement); ++i)
        rows.m_names.emplace_back(::sqlite3_column_name(statement, i));
    int place = 0;
    for (const FieldValue& value : parameters) {
        value.isText() ? ::sqlite3_bind_text(statement, ++place, value.text.data(),
                                             static_cast<int>(value.text.size()), SQLITE_STATIC)
                       : ::sqlite3_bind_int64(statement, ++place, value.asInteger().value_or(0));
    }
    return rows;
}

void Database::forEachRow(Rows rows, const std::function<void(Fields&)>& visit) {
    for (Fields row; rows.next(row);) visit(row);
}

void Database::Rows::Finalizer::operator()(sqlite3_stmt* statement) const {
    ::sqlite3_finalize(statement);
}

bool Database::Rows::next(Fields& row) {
    row.clear();
    sqlite3_stmt* const statement = m_statement.get();
    if (!statement) return false;
    if (const int code = ::sqlite3_step(statement); code != SQLITE_ROW) {
        if (code != SQLITE_DONE) m_database->reportFailure(m_table, code);
        m_statement.reset();
        return false;
    }
    if (++m_count > m_database->m_size / kSmallestRow) refuseEndlessView(m_table);
    m_database->m_steps = 0;
    if (m_count % kRowsPerReport == 0) {
        int pagesRead = 0;
        int unused = 0;
        ::sqlite3_db_status(m_database->m_connection.get(), SQLITE_DBSTATUS_CACHE_MISS, &pagesRead, &unused,
                            0);
        m_database->m_input.progress().reach(static_cast<std::uint64_t>(pagesRead) * m_database->m_pageSize,
                                             m_database->m_size);
    }
    for (int i = 0; i < std::ssize(m_names); ++i) {
        const int type = ::sqlite3_column_type(statement, i);
        if (type == SQLITE_INTEGER) row.add(numberField(m_names[i], ::sqlite3_column_int64(statement, i)));
        if (type == SQLITE_FLOAT) row.add(realField(m_names[i], ::sqlite3_column_double(statement, i)));
        if (type != SQLITE_TEXT) continue;
        const auto* text = reinterpret_cast<const char*>(::sqlite3_column_text(statement, i));
        const auto size = static_cast<std::size_t>(::sqlite3_column_bytes(statement, i));
        if (size > 0) row.add(textField(m_names[i], {text, size}));
    }
    return true;
}

void importSqlite(const Input& input, Assembler& assembler) {
    Database database(input, assembler);
    if (database.has("lanescope")) return importOwnDatabase(database, assembler);
    if (database.has("rocpd_kernel_dispatch") || database.has("rocpd_region"))
        return importRocpd(database, assembler);
    if (database.has("rocpd_op") || database.has("rocpd_api")) return importRpd(database, assembler);
    if (database.has("StringIds") || database.has("CUPTI_ACTIVITY_KIND_KERNEL"))
        return importNsight(database, assembler);
    if (std::ranges::any_of(std::array{"OPS", "KERN", "HIP", "HSA", "COPY"},
                            [&](const char* table) { return database.has(table); }))
        return importRocprofDatabase(database, assembler);
    throw NotATrace(refusalOf(
        input.path(), "it is a SQLite database, but not one of Nsight Systems, rocprof, RPD or Lanescope"));
}

}  // namespace lanescope::import
