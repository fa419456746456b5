#pragma once

#include <string>
#include <vector>

namespace lanescope {

/// Lines up columns of text for a terminal. Cells pass through printable().
class TextTable {
public:
    enum class Align { Left, Right };
    struct Column {
        std::string title;
        Align align = Align::Left;
    };

    /// With no titles at all, the table has no header line. `gap` is the number of spaces between columns.
    explicit TextTable(std::vector<Column> columns, std::size_t gap = 2);

    /// Two columns and no header: a label, and its value.
    static TextTable ofFacts() { return TextTable(std::vector<Column>(2)); }

    /// Missing cells are empty.
    void addRow(std::vector<std::string> cells);

    /// Every line ends in a newline and has no trailing spaces.
    std::string render() const;

private:
    std::vector<Column> m_columns;
    std::size_t m_gap;
    std::vector<std::vector<std::string>> m_rows;
};

}  // namespace lanescope
