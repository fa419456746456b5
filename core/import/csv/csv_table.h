#pragma once

// Reads a table as a tool wrote it, or as a spreadsheet saved it again: with any of the usual separators, a
// title above the header, empty rows, and numbers in the user's own style.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/exchange/csv_layout.h"
#include "core/import/assembler.h"
#include "core/import/input.h"

namespace lanescope::import {

using csv::plainColumnName;

struct CsvHeader {
    /// As they are spelt.
    std::vector<std::string> names;
    char separator = ',';
    /// Where the rows start, and the number of their first line.
    std::size_t offset = 0;
    std::uint64_t line = 0;
};

/// The first of the first lines that `isHeader` accepts.
std::optional<CsvHeader> findCsvHeader(std::string_view text,
                                       const std::function<bool(const std::vector<std::string>&)>& isHeader);

struct CsvColumn {
    enum class Type : std::uint8_t {
        /// A number if it looks like one.
        Any,
        Text,
        /// Text that takes the surplus cells of a row, since some tools do not quote it.
        LooseText,
        /// A whole number that is useless unless it has all its digits.
        Exact,
    };

    std::string name;
    Type type = Type::Any;
    bool mayBeEmpty = false;
};

/// Visits each row's cells that are not empty. Tells `report`, unless that is null, of those that do not fit
/// the header. Throws Error where a spreadsheet has rounded Exact numbers, and OverLimit or Cancelled.
void readCsvRows(const Input& input, const CsvHeader& header, const std::vector<CsvColumn>& columns,
                 Assembler* report, const std::function<void(Fields&)>& visit);

}  // namespace lanescope::import
