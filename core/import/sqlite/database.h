#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "core/base/temporary_folder.h"
#include "core/import/assembler.h"
#include "core/import/input.h"

struct sqlite3;
struct sqlite3_stmt;

namespace lanescope::import {

/// A database that is only read: it gets no lock and no journal. Anyone may have made it, so a view that
/// never ends is stopped. A table that is damaged, or is not as expected, costs its rest and a warning.
class Database {
public:
    /// Throws Error.
    Database(const Input& input, Assembler& assembler);
    ~Database();
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    /// Its tables and views.
    const std::set<std::string, std::less<>>& tables() const { return m_tables; }
    bool has(std::string_view table) const { return m_tables.contains(table); }

    class Rows {
    public:
        /// Makes `row` the next one's values, without nulls and empty texts. They last until the next call.
        /// Throws OverLimit or Cancelled.
        bool next(Fields& row);

    private:
        friend Database;
        struct Finalizer {
            void operator()(sqlite3_stmt* statement) const;
        };

        Database* m_database = nullptr;
        std::string m_table;
        std::unique_ptr<sqlite3_stmt, Finalizer> m_statement;
        std::vector<std::string> m_names;
        std::uint64_t m_count = 0;
    };

    /// Without `sql`, all of the table. There are no rows if there is no such table. The parameters must
    /// outlive them.
    Rows select(std::string_view table, std::string sql = {}, FieldSpan parameters = {});
    void forEachRow(std::string_view table, const std::function<void(Fields&)>& visit) {
        forEachRow(select(table), visit);
    }
    static void forEachRow(Rows rows, const std::function<void(Fields&)>& visit);

private:
    static int onProgress(void* database);
    std::filesystem::path placeToOpen();
    void reportFailure(std::string_view table, int code);

    const Input& m_input;
    Assembler& m_assembler;
    std::optional<TemporaryFolder> m_copy;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_connection;
    std::set<std::string, std::less<>> m_tables;
    std::uint64_t m_size = 0;
    std::uint64_t m_pageSize = 4096;
    /// Since the last row that any query gave.
    std::uint64_t m_steps = 0;
};

// Each reads one tool's layout.
void importNsight(Database& database, Assembler& assembler);
void importRocpd(Database& database, Assembler& assembler);
void importRpd(Database& database, Assembler& assembler);
void importRocprofDatabase(Database& database, Assembler& assembler);
void importOwnDatabase(Database& database, Assembler& assembler);

}  // namespace lanescope::import
