#include "widgets/analysis/pdf_report.h"

#include <QBuffer>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgRenderer>

#include "core/base/text.h"
#include "core/export/output_file.h"
#include "core/report/svg.h"
#include "widgets/analysis/report_table.h"
#include "widgets/common/plain_text.h"

namespace lanescope {
namespace {

using namespace report;
using Kind = Table::Column::Kind;

/// A unit of the page is then as large as a pixel of the pictures should be.
constexpr int kUnitsPerInch = 124;
constexpr std::size_t kMostPrintedRows = 25;
constexpr int kTextSize = 15;
constexpr int kSmallSize = 12;
constexpr double kGap = 10;
constexpr double kRowHeight = 22;
constexpr QColor kText(0x1d, 0x23, 0x2c);
constexpr QColor kDim(0x5d, 0x67, 0x76);
constexpr QColor kLine(0xdd, 0xe1, 0xe7);
constexpr QColor kAmber(0xa8, 0x62, 0x00);

struct Text {
    QString words;
    int size = kTextSize;
    QColor color = kText;
    bool isBold = false;
};

/// Sets blocks one below the other. Nothing but a table is split between pages, and its heading is then
/// repeated.
class PdfLayout {
public:
    PdfLayout(QPdfWriter& writer, const Document& document)
        : m_writer(writer),
          m_painter(&writer),
          m_document(document),
          m_width(writer.width()),
          m_bottom(writer.height() - 3 * kSmallSize) {
        m_font.setFamily(QFontDatabase::hasFamily("Inter") ? "Inter" : QGuiApplication::font().family());
        m_font.setStyleStrategy(QFont::PreferNoShaping);
        m_font.setHintingPreference(QFont::PreferNoHinting);
    }

    void write() {
        drawFooter();
        place({displayText(m_document.title), 26, kText, true});
        place({displayText(m_document.subtitle), kSmallSize + 1, kDim});
        for (const Section& section : m_document.sections) {
            m_heading = displayText(section.title);
            for (const Block& block : section.blocks)
                std::visit([this](const auto& each) { add(each); }, block);
        }
    }

private:
    void useFont(int size, bool isBold = false) {
        m_font.setPixelSize(size);
        m_font.setWeight(isBold ? QFont::DemiBold : QFont::Normal);
        m_painter.setFont(m_font);
    }

    static QTextOption wrapping() {
        QTextOption option;
        option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
        return option;
    }

    double heightOf(const Text& text, double indent = 0) {
        useFont(text.size, text.isBold);
        return m_painter.boundingRect(QRectF(0, 0, m_width - indent, m_bottom), text.words, wrapping())
                   .height() +
               kGap / 2;
    }

    void place(const Text& text, double indent = 0) {
        const double height = heightOf(text, indent);
        m_painter.setPen(text.color);
        m_painter.drawText(QRectF(indent, m_y, m_width - indent, height), text.words, wrapping());
        m_y += height;
    }

    void drawFooter() {
        useFont(kSmallSize - 1);
        m_painter.setPen(kDim);
        const QRectF line(0, m_bottom + kSmallSize, m_width, 2 * kSmallSize);
        m_painter.drawText(line, Qt::AlignLeft | Qt::AlignBottom,
                           "Lanescope report: " + displayText(elided(m_document.title, 90)));
        m_painter.drawText(line, Qt::AlignRight | Qt::AlignBottom, QString("Page %1").arg(++m_page));
    }

    /// Turns the page unless so much fits, below the section's heading if that is still to come.
    void makeRoom(double height) {
        constexpr double kHeadingHeight = 56;
        if (m_y > 0 && m_y + height + (m_heading.isEmpty() ? 0 : kHeadingHeight) > m_bottom) {
            m_writer.newPage();
            m_y = 0;
            drawFooter();
        }
        if (m_heading.isEmpty()) return;
        if (m_y > 0) m_y += 1.5 * kGap;
        place({std::exchange(m_heading, {}), 20, kText, true});
        m_painter.fillRect(QRectF(0, m_y - 2, m_width, 1), kLine);
        m_y += kGap / 2;
    }

    void add(const Paragraph& paragraph) {
        using Style = Paragraph::Style;
        Text text{displayText(paragraph.text)};
        if (paragraph.style == Style::Lead) text.size += 2;
        if (paragraph.style == Style::Note) text = {text.words, kSmallSize, kDim};
        if (paragraph.style == Style::Warning) text.color = kAmber;
        const double indent = paragraph.style == Style::Item ? 16 : 0;
        makeRoom(heightOf(text, indent));
        if (indent > 0) m_painter.fillRect(QRectF(3, m_y + 8, 4, 4), kDim);
        place(text, indent);
    }

    template <typename Drawing>
    Picture pictureOf(const Drawing& drawing, double indent = 0) const {
        return toSvg(drawing,
                     {.width = static_cast<int>(m_width - indent), .font = m_font.family().toStdString()});
    }

    void place(const Picture& picture, double indent = 0) {
        const double scale = std::min((m_bottom - m_y) / picture.height, 1.0);
        QSvgRenderer(QByteArray::fromStdString(picture.svg))
            .render(&m_painter, QRectF(indent, m_y, (m_width - indent) * scale, picture.height * scale));
        m_y += picture.height * scale + kGap;
    }

    template <typename Drawing>
    void add(const Drawing& drawing) {
        const Picture picture = pictureOf(drawing);
        makeRoom(picture.height + kGap);
        m_y += kGap / 2;
        place(picture);
    }

    void add(const Finding& finding) {
        constexpr double kIndent = 16;
        const std::array texts{Text{displayText(finding.title), kTextSize + 1, kText, true},
                               Text{displayText(finding.cost), kTextSize, kAmber, true},
                               Text{displayText(finding.evidence)},
                               Text{"What to do: " + displayText(finding.remedy)},
                               Text{"Estimate: " + displayText(finding.basis), kSmallSize, kDim}};
        const Picture picture = finding.closeUp ? pictureOf(*finding.closeUp, kIndent) : Picture();
        double height = picture.height + 2 * kGap;
        for (const Text& text : texts) height += heightOf(text, kIndent);
        makeRoom(height);
        const double top = m_y += kGap / 2;
        for (const Text& text : texts) place(text, kIndent);
        if (finding.closeUp) place(picture, kIndent);
        m_painter.fillRect(QRectF(0, top, 4, m_y - top - kGap), QColor(0xe6, 0x9f, 0x00));
        m_y += kGap / 2;
    }

    /// 0 for a column that is left out. Texts share what the numbers leave, the narrowest first.
    std::vector<double> widthsOf(const Table& table, std::size_t rows) {
        constexpr double kPadding = 12;
        useFont(kSmallSize, true);
        const QFontMetricsF metrics(m_font, &m_writer);
        std::vector<double> widths(table.columns.size());
        std::vector<std::size_t> texts;
        double left = m_width;
        for (std::size_t i = 0; i < widths.size(); ++i) {
            if (table.columns[i].isMinor || isBlank(table, i)) continue;
            widths[i] = metrics.horizontalAdvance(displayText(table.columns[i].title)) + kPadding;
            for (std::size_t row = 0; row < rows; ++row)
                widths[i] = std::max(
                    widths[i],
                    metrics.horizontalAdvance(displayText(table.rows[row].cells[i].text)) + kPadding);
            table.columns[i].kind == Kind::Text ? texts.push_back(i) : void(left -= widths[i]);
        }
        std::ranges::sort(texts, {}, [&](std::size_t i) { return widths[i]; });
        for (std::size_t done = 0; const std::size_t i : texts) {
            const double share = left / static_cast<double>(texts.size() - done++);
            left -= widths[i] = std::min(widths[i], share);
        }
        const auto shown =
            static_cast<double>(std::ranges::count_if(widths, [](double width) { return width > 0; }));
        for (double& width : widths) width += width > 0 ? left / shown : 0;
        return widths;
    }

    void drawRow(const Table& table, const std::vector<double>& widths, const Table::Row* row) {
        useFont(kSmallSize, !row);
        const QFontMetricsF metrics(m_font, &m_writer);
        m_painter.setPen(row ? kText : kDim);
        double x = 0;
        for (std::size_t i = 0; i < widths.size(); x += widths[i++]) {
            if (widths[i] <= 0) continue;
            const QRectF cell(x + 4, m_y, widths[i] - 8, kRowHeight);
            const QString text = displayText(row ? row->cells[i].text : table.columns[i].title);
            m_painter.drawText(cell,
                               Qt::AlignVCenter | Qt::TextSingleLine |
                                   (table.columns[i].kind == Kind::Text ? Qt::AlignLeft : Qt::AlignRight),
                               metrics.elidedText(text, Qt::ElideRight, cell.width() + 2));
            if (row)
                paintBars(m_painter, cell.adjusted(6, 4, 0, -4), row->cells[i].bars,
                          QColor::fromRgb(seriesRgb(0)));
        }
        m_y += kRowHeight;
        m_painter.fillRect(QRectF(0, m_y - 0.5, m_width, row ? 0.5 : 1), kLine);
    }

    void add(const Table& table) {
        constexpr std::size_t kLeastTogether = 3;
        const std::size_t rows = std::min(table.rows.size(), kMostPrintedRows);
        const std::vector<double> widths = widthsOf(table, rows);
        makeRoom(static_cast<double>(std::min(rows, kLeastTogether) + 1) * kRowHeight);
        for (std::size_t row = 0; row < rows; ++row) {
            makeRoom(kRowHeight);
            if (row == 0 || m_y == 0) drawRow(table, widths, nullptr);
            drawRow(table, widths, &table.rows[row]);
        }
        m_y += kGap;
        if (const std::size_t more = table.rows.size() - rows + table.omitted; more > 0)
            add(Paragraph{
                formatCount(more, "more row") + " left out. The HTML report has more, and the full names.",
                Paragraph::Style::Note});
    }

    QPdfWriter& m_writer;
    QPainter m_painter;
    const Document& m_document;
    double m_width;
    double m_bottom;
    QFont m_font;
    double m_y = 0;
    int m_page = 0;
    /// It waits for the section's first block, so that no page ends in it.
    QString m_heading;
};

}  // namespace

std::string toPdf(const Document& document) {
    QBuffer bytes;
    bytes.open(QIODevice::WriteOnly);
    QPdfWriter writer(&bytes);
    writer.setTitle(displayText(document.title));
    writer.setCreator("Lanescope");
    writer.setResolution(kUnitsPerInch);
    writer.setPageLayout(
        {QPageSize(QPageSize::A4), QPageLayout::Portrait, {14, 14, 14, 10}, QPageLayout::Millimeter});
    PdfLayout(writer, document).write();
    return bytes.data().toStdString();
}

void writeReport(const Trace& trace, const Request& request, const std::filesystem::path& path, Format format,
                 const std::stop_token& stop) {
    exporting::OutputFile output(path);
    const Document document = makeReport(trace, request, stop);
    output.buffer() = format == Format::Pdf ? toPdf(document) : toHtml(document);
    output.commit();
}

}  // namespace lanescope
