#include "core/base/text_table.h"

#include <algorithm>

#include "core/base/text.h"

namespace lanescope {
namespace {

std::size_t characterCount(const std::string& utf8) {
    return static_cast<std::size_t>(std::ranges::count_if(utf8, [](char c) { return (c & 0xc0) != 0x80; }));
}

}  // namespace

TextTable::TextTable(std::vector<Column> columns, std::size_t gap)
    : m_columns(std::move(columns)), m_gap(gap) {
    if (std::ranges::all_of(m_columns, &std::string::empty, &Column::title)) return;
    auto& header = m_rows.emplace_back();
    for (const Column& column : m_columns) header.push_back(column.title);
}

void TextTable::addRow(std::vector<std::string> cells) {
    cells.resize(m_columns.size());
    for (std::string& cell : cells) cell = printable(cell);
    m_rows.push_back(std::move(cells));
}

std::string TextTable::render() const {
    std::vector<std::size_t> widths(m_columns.size());
    for (const auto& row : m_rows) {
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], characterCount(row[i]));
    }
    std::string text;
    for (const auto& row : m_rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string padding(widths[i] - characterCount(row[i]), ' ');
            line += m_columns[i].align == Align::Left ? row[i] + padding : padding + row[i];
            line.append(m_gap, ' ');
        }
        line.erase(line.find_last_not_of(' ') + 1);
        text += line;
        text += '\n';
    }
    return text;
}

}  // namespace lanescope
