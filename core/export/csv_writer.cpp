#include <cmath>

#include "core/base/strings.h"
#include "core/exchange/csv_layout.h"
#include "core/exchange/json_text.h"
#include "core/export/writers.h"

namespace lanescope::exporting {
namespace {

/// A spreadsheet's cell holds 32,767 characters.
constexpr std::size_t kManifestPieceSize = 30'000;

/// Always quoted, so that a spreadsheet which splits at semicolons finds no formula within it either.
void appendText(std::string& out, std::string_view text) {
    if (text.empty()) return;
    out += '"';
    if (csv::needsGuard(text)) out += csv::kGuard;
    for (const char letter : text) out.append(letter == '"' ? 2 : 1, letter);
    out += '"';
}

class CsvWriter {
public:
    CsvWriter(Rows& rows, OutputFile& output)
        : m_rows(rows), m_output(output), m_timeBase(rows.trace().span().begin) {
        for (const std::string_view name : csv::kColumns) addColumn(name);
        for (const std::string& name : rows.counters()) {
            if (csv::canBeColumn(name)) addColumn(name);
        }
        for (std::uint32_t id = 0; id < rows.trackCount(); ++id) {
            const auto process = rows.trace().ancestor(TrackId{id}, TrackKind::Process);
            const bool isWithin = process && toNumber(*process) != id;
            m_titles.push_back((isWithin ? rows.pathOf(*process) + " / " : "") + rows.pathOf(TrackId{id}));
        }
    }

    void write() {
        m_output.buffer() += '\n';
        const std::string manifest = m_rows.manifest(m_timeBase);
        std::int64_t number = 0;
        for (std::string_view rest = manifest; !rest.empty(); ++number) {
            std::size_t size = std::min(rest.size(), kManifestPieceSize);
            // Not within a character, and not after a blank that might be trimmed.
            while (size < rest.size() && size > kManifestPieceSize / 2 &&
                   ((rest[size] & 0xc0) == 0x80 || rest[size - 1] == ' '))
                --size;
            const std::string piece = "m" + std::string(rest.substr(0, size));
            rest.remove_prefix(size);
            set(std::array{textField("kind", csv::kManifestKind), numberField(csv::kStart, 0),
                           numberField(csv::kDuration, 0), numberField(csv::kTrackId, number),
                           textField(csv::kFields, piece)});
            endRow();
        }
        m_rows.forEach([&](const Row& row) { writeRow(row); });
    }

private:
    void addColumn(std::string_view name) {
        std::string& out = m_output.buffer();
        if (!m_cells.empty()) out += ',';
        m_cells.size() < csv::kColumns.size() ? static_cast<void>(out += name) : appendText(out, name);
        m_columns.emplace(name, m_cells.size());
        m_cells.emplace_back();
    }

    void set(FieldSpan values) {
        for (const FieldValue& value : values) m_cells[m_columns.find(value.name)->second] = value;
    }

    void endRow() {
        std::string& out = m_output.buffer();
        for (FieldValue& cell : m_cells) {
            const bool isNumber = !cell.isText() && (cell.kind != ValueKind::Real ||
                                                     std::isfinite(std::bit_cast<double>(cell.bits)));
            if (isNumber) {
                out += cell.asText();
            } else {
                cell.isText() ? appendText(out, cell.text) : appendText(out, cell.asText());
            }
            out += ',';
            cell = {};
        }
        out.back() = '\n';
        m_output.drain();
    }

    void writeRow(const Row& row) {
        const Record& record = row.record;
        m_others.clear();
        for (const FieldValue& field : row.fields) {
            const auto column =
                field.role == FieldValue::Role::Counter ? m_columns.find(field.name) : m_columns.end();
            column != m_columns.end() && column->second >= csv::kColumns.size() ? set({&field, 1})
                                                                                : m_others.add(field);
        }
        const std::string others = m_others.empty() ? "" : toJsonObject(m_others);
        const std::uint32_t track = toNumber(record.track);
        set(row.attributes);
        set(std::array{
            textField(csv::kName, record.name), numberField(csv::kStart, record.start - m_timeBase),
            numberField(csv::kDuration, record.end - record.start), numberField(csv::kTrackId, track),
            textField(csv::kTrack, track < m_titles.size() ? std::string_view(m_titles[track]) : ""),
            textField(csv::kFields, others)});
        endRow();
    }

    Rows& m_rows;
    OutputFile& m_output;
    Time m_timeBase;
    TextMap<std::size_t> m_columns;
    std::vector<std::string> m_titles;
    std::vector<FieldValue> m_cells;
    Fields m_others;
};

}  // namespace

void writeCsv(Rows& rows, OutputFile& output) {
    CsvWriter(rows, output).write();
}

}  // namespace lanescope::exporting
