#include "core/import/csv/csv_table.h"

#include <fmt/core.h>

#include <set>

#include "core/base/decimal.h"
#include "core/base/text.h"
#include "core/exchange/json_cursor.h"
#include "core/import/csv/spreadsheet_number.h"

namespace lanescope::import {
namespace {

using Cells = std::vector<std::string_view>;

constexpr std::size_t kMostCells = 1 << 16;
constexpr std::uint64_t kMostPassesInVain = 16;

bool endsLine(char letter) {
    return letter == '\n' || letter == '\r';
}

void skipLine(std::string_view& text) {
    text.remove_prefix(std::ranges::find_if(text, endsLine) - text.begin());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
}

/// Takes a cell from its opening quote on. Nothing if it never ends.
std::optional<std::string_view> takeQuoted(std::string_view& text, char separator, TextStore& texts) {
    bool hasDoubled = false;
    for (std::size_t at = 1; (at = text.find('"', at)) != std::string_view::npos; ++at) {
        if (text.substr(at + 1).starts_with('"')) {
            hasDoubled = true;
            ++at;
            continue;
        }
        // A quote that no separator follows is one that its writer did not double.
        const std::size_t after = std::min(text.find_first_not_of(' ', at + 1), text.size());
        if (after < text.size() && text[after] != separator && !endsLine(text[after])) continue;
        const std::string_view content = text.substr(1, at - 1);
        text.remove_prefix(after);
        if (!hasDoubled) return content;
        std::string plain;
        for (std::size_t i = 0; i < content.size(); i += content.substr(i).starts_with("\"\"") ? 2 : 1)
            plain += content[i];
        return texts.keep(std::move(plain));
    }
    return std::nullopt;
}

/// False if a quote is never closed.
bool takeRow(std::string_view& text, char separator, Cells& cells, TextStore& texts) {
    cells.clear();
    for (bool more = true; more;) {
        while (text.starts_with(' ')) text.remove_prefix(1);
        if (text.starts_with('"')) {
            const std::optional<std::string_view> cell = takeQuoted(text, separator, texts);
            if (!cell) return false;
            cells.push_back(*cell);
        } else {
            const auto end = std::ranges::find_if(
                text, [&](char letter) { return letter == separator || endsLine(letter); });
            cells.push_back(trimmed({text.begin(), end}));
            text = {end, text.end()};
        }
        if (cells.back().size() > kMaxTextLength) refuseLongText();
        if (cells.size() > kMostCells) return false;
        more = text.starts_with(separator);
        if (more) text.remove_prefix(1);
    }
    skipLine(text);
    return true;
}

/// A row that a person added: an empty one, a comment, the header again, or the sums of the columns.
bool isDecoration(const Cells& cells, const CsvHeader& header) {
    const auto isBlank = [](std::string_view cell) { return cell.empty() || cell == "-"; };
    if (std::ranges::all_of(cells, isBlank) || std::ranges::equal(cells, header.names) ||
        cells[0].starts_with('#'))
        return true;
    const auto isWord = [&](std::string_view word) {
        return std::ranges::equal(cells[0], word, {}, toLower);
    };
    return (isWord("total") || isWord("totals") || isWord("grand total")) &&
           std::ranges::any_of(cells, isBlank);
}

/// Notices that a spreadsheet has rounded numbers which need every digit.
class DigitWatch {
public:
    void add(std::string_view plain, std::int64_t number, std::string_view column, std::uint64_t line) {
        constexpr std::int64_t kBeyondSpreadsheets = 1'000'000'000'000'000;
        if (!hasAllDigits(plain)) {
            if (m_shortened++ == 0)
                m_example = fmt::format("line {} has {} as its {}", formatCount(line), plain, column);
        } else if (plain.find_first_of("eE") != std::string_view::npos) {
            ++m_spelledOut;
        }
        if (number < kBeyondSpreadsheets) return;
        std::int64_t lastPlace = 1;
        for (std::int64_t rest = number; rest >= kBeyondSpreadsheets; rest /= 10) lastPlace *= 10;
        if (number % lastPlace != 0) {
            ++m_longAndWhole;
        } else if (m_longAndRound.size() < kEnoughRound) {
            m_longAndRound.insert(number);
        }
    }

    /// A number that ends in zeros is shorter with an exponent, so a few short ones mean nothing.
    void check(const Input& input, bool atEnd) const {
        constexpr std::uint64_t kEnough = 1000;
        if (m_shortened > m_spelledOut + (atEnd ? 0 : kEnough)) {
            throw Error(refusalOf(input.path(),
                                  fmt::format("a spreadsheet has rounded its numbers ({}), and their last "
                                              "digits are lost; open the file that the profiler wrote",
                                              m_example)));
        }
    }

    bool seemsRounded() const { return m_longAndRound.size() == kEnoughRound && m_longAndWhole == 0; }

private:
    /// Different ones, since each row of a kernel's counters repeats its times.
    static constexpr std::size_t kEnoughRound = 4;

    std::uint64_t m_shortened = 0;
    std::uint64_t m_spelledOut = 0;
    std::set<std::int64_t> m_longAndRound;
    std::uint64_t m_longAndWhole = 0;
    std::string m_example;
};

class RowReader {
public:
    RowReader(const CsvHeader& header, const std::vector<CsvColumn>& columns)
        : m_header(header), m_columns(columns) {}

    /// Makes the cells as many as the columns, if it can.
    bool fit(Cells& cells, TextStore& texts) const {
        while (cells.size() > m_columns.size() && cells.back().empty()) cells.pop_back();
        // A spreadsheet may leave out empty cells at the end, but a cut row lacks some that cannot be empty.
        while (cells.size() < m_columns.size() && m_columns[cells.size()].mayBeEmpty) cells.emplace_back();
        const auto loose = std::ranges::find(m_columns, CsvColumn::Type::LooseText, &CsvColumn::type);
        if (cells.size() <= m_columns.size() || loose == m_columns.end())
            return cells.size() == m_columns.size();
        const auto first = cells.begin() + (loose - m_columns.begin());
        const auto last = first + static_cast<std::ptrdiff_t>(cells.size() - m_columns.size());
        std::string joined(*first);
        for (auto cell = first; cell++ != last;)
            joined.append(1, m_header.separator).append(" ").append(*cell);
        // Two rows that ran together would otherwise pass for one with a long name.
        if (!containsAny(joined, {"(", "<"}) || !containsAny(*last, {")", ">"})) return false;
        *first = texts.keep(std::move(joined));
        cells.erase(first + 1, last + 1);
        return true;
    }

    /// False if an exact number is none.
    bool read(const Cells& cells, std::uint64_t line, Fields& row) {
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const CsvColumn& column = m_columns[i];
            if (cells[i].empty() || column.name.empty()) continue;
            const bool isExact = column.type == CsvColumn::Type::Exact;
            const std::optional<FieldValue> number = isExact || column.type == CsvColumn::Type::Any
                                                         ? numberIn(cells[i], column, line)
                                                         : std::nullopt;
            if (isExact && !number &&
                !isOneOf(cells[i], {"NA", "N/A", "NaN", "nan", "None", "null", "NULL", "-"}) &&
                !textField({}, cells[i]).asInteger())
                return false;
            row.add(number.value_or(textField(column.name, cells[i])));
        }
        return true;
    }

    DigitWatch digits;

private:
    std::optional<FieldValue> numberIn(std::string_view cell, const CsvColumn& column, std::uint64_t line) {
        const bool isExact = column.type == CsvColumn::Type::Exact;
        if (const auto number = parseInteger(cell)) {
            if (isExact) digits.add(cell, *number, column.name, line);
            return numberField(column.name, *number);
        }
        const std::optional<std::string> plain = plainNumber(cell, m_header.separator == ';', isExact);
        if (!plain) return std::nullopt;
        const std::optional<std::int64_t> whole = parseScaled(*plain, 0);
        const double real = *parseReal(*plain);
        if (isExact && !whole) return std::nullopt;
        if (isExact) digits.add(*plain, *whole, column.name, line);
        return whole && (isExact || static_cast<double>(*whole) == real) ? numberField(column.name, *whole)
                                                                         : realField(column.name, real);
    }

    const CsvHeader& m_header;
    const std::vector<CsvColumn>& m_columns;
};

}  // namespace

std::optional<CsvHeader> findCsvHeader(std::string_view text,
                                       const std::function<bool(const std::vector<std::string>&)>& isHeader) {
    constexpr std::uint64_t kMostLinesAbove = 100;
    constexpr std::size_t kLongestHead = std::size_t{1} << 20;
    const char* const start = text.data();
    text = text.substr(0, kLongestHead);
    Cells cells;
    TextStore texts;
    for (std::uint64_t line = 1; line <= kMostLinesAbove && !text.empty(); ++line, skipLine(text)) {
        for (const char separator : {',', ';', '\t', '|'}) {
            std::string_view rest = text;
            if (!takeRow(rest, separator, cells, texts)) continue;
            const std::vector<std::string> names(cells.begin(), cells.end());
            if (isHeader(names))
                return CsvHeader{names, separator, static_cast<std::size_t>(rest.data() - start), line + 1};
        }
    }
    return std::nullopt;
}

void readCsvRows(const Input& input, const CsvHeader& header, const std::vector<CsvColumn>& columns,
                 Assembler* report, const std::function<void(Fields&)>& visit) {
    Input::Pass pass(input.text(), input.progress());
    RowReader reader(header, columns);
    Cells cells;
    Fields row;
    std::uint64_t line = header.line;
    std::uint64_t searchedInVain = 0;
    for (std::string_view text = input.text().substr(header.offset); !text.empty();) {
        pass.reach(&text.front());
        row.clear();
        const std::string_view before = text;
        // Each quote that is left open can send a search to the file's end. After many, a row is one line.
        if (searchedInVain > kMostPassesInVain * input.text().size()) {
            skipLine(text);
            text = before.substr(0, before.size() - text.size());
        }
        const std::size_t room = text.size();
        const bool isClosed = takeRow(text, header.separator, cells, row.texts());
        const std::size_t length = room - text.size();
        text = before.substr(length);
        const bool isNoData = isClosed && isDecoration(cells, header);
        if (isClosed && !isNoData && reader.fit(cells, row.texts()) && reader.read(cells, line, row)) {
            reader.digits.check(input, false);
            visit(row);
        } else if (!isNoData) {
            // A quote that was left open must not take the next rows with it.
            searchedInVain += isClosed ? length : room;
            skipLine(text = before);
            const auto place = [&] {
                return fmt::format("line {} of '{}'", formatCount(line), input.path().filename().string());
            };
            if (report) report->skip("in rows that do not fit the header", place);
        }
        line += std::max<std::ptrdiff_t>(
            std::ranges::count(before.substr(0, before.size() - text.size()), '\n'), 1);
    }
    reader.digits.check(input, true);
    if (report && reader.digits.seemsRounded()) {
        report->warn(
            fmt::format("The times in '{}' seem to have been rounded to 15 digits by a spreadsheet, so their "
                        "last digits are lost; open the file that the profiler wrote for exact ones.",
                        input.path().filename().string()));
    }
}

}  // namespace lanescope::import
