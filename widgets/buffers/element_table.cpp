#include "widgets/buffers/element_table.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>

#include "widgets/common/background_job.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"

namespace lanescope {
namespace {

constexpr std::uint64_t kHexColumns = 16;
/// Longer rows are listed.
constexpr std::uint64_t kMostRowBytes = 32 << 10;

struct Row {
    std::uint64_t number = 0;
    Bytes before;
    Bytes after;
};

}  // namespace

class ElementTable::Model : public PageModel<Row> {
public:
    Model(Style style, QObject* parent) : PageModel(0, parent), isHex(style == Style::Hex) {}

    void setBuffer(std::optional<ShownBuffer> shown) {
        buffer = std::move(shown);
        const std::uint64_t columns = buffer ? buffer->data.columns() : 0;
        isGrid = isHex || (columns > 1 && columns * buffer->data.type().size <= kMostRowBytes);
        rowLength = isHex ? kHexColumns : isGrid ? columns : 1;
        setColumnCount(!buffer                    ? 0
                       : isGrid                   ? static_cast<int>(rowLength) + (isHex ? 1 : 0)
                       : buffer->data.hasOutput() ? 3
                                                  : 1);
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (role == Qt::TextAlignmentRole) return cellAlignment(true);
        if (role != Qt::DisplayRole) return {};
        if (orientation == Qt::Vertical)
            return section < rowCount() ? labelOf(rows()[section].number) : QString();
        if (!isGrid) return QStringList{"Before", "After", "Change"}.value(section);
        return std::cmp_equal(section, rowLength) ? "Text" : QString::number(section, isHex ? 16 : 10);
    }

    QVariant data(const QModelIndex& index, int role) const override {
        const Row& row = rows()[index.row()];
        const Moment moment = isGrid ? buffer->choice.moment : static_cast<Moment>(index.column());
        const std::size_t size = buffer->data.type().size;
        const std::size_t at = isGrid ? index.column() * size : 0;
        if (role == Qt::FontRole) return monospaceFont();
        if (isHex && std::cmp_equal(index.column(), rowLength))
            return role == Qt::DisplayRole ? asLetters(moment == Moment::Before ? row.before : row.after)
                                           : QVariant();
        if (at >= row.after.size()) return {};
        const ByteView before = ByteView(row.before).subspan(at, size);
        const ByteView after = ByteView(row.after).subspan(at, size);
        switch (role) {
        case Qt::DisplayRole: return textOf(moment, before, after);
        case Qt::TextAlignmentRole: return cellAlignment(true);
        case Qt::ForegroundRole: return colorOf(moment, before, after);
        case Qt::ToolTipRole:
            return plainToolTip(QString("Element %1\nBefore: %2\nAfter: %3")
                                    .arg(QString::number(row.number * rowLength + at / size),
                                         textOf(Moment::Before, before, after),
                                         textOf(Moment::After, before, after)));
        default: return {};
        }
    }

    QString labelOf(std::uint64_t row) const {
        if (isHex) return QString("%1").arg(row * kHexColumns, 8, 16, QChar('0'));
        const std::vector<std::uint64_t>& shape = buffer->data.shape();
        QStringList places;
        for (std::size_t i = shape.size() - (isGrid ? 1 : 0); i-- > 1; row /= shape[i])
            places.prepend(QString::number(row % shape[i]));
        return (QStringList(QString::number(row)) + places).join(", ");
    }

    const bool isHex;
    std::optional<ShownBuffer> buffer;
    bool isGrid = false;
    /// In elements.
    std::uint64_t rowLength = 1;

private:
    static QVariant asLetters(ByteView bytes) {
        QString text;
        for (const char letter : asText(bytes)) text += letter >= ' ' && letter <= '~' ? letter : '.';
        return text;
    }

    std::span<const Component> components() const {
        const std::span<const Component> all = buffer->data.type().components;
        return buffer->choice.component ? all.subspan(*buffer->choice.component, 1) : all;
    }

    static std::uint64_t bitsOf(const Component& part, ByteView element) {
        return loadBits(&element[part.offset], sizeOf(part.scalar));
    }

    QString textOf(Moment moment, ByteView before, ByteView after) const {
        if (isHex)
            return QString("%1").arg(std::to_integer<int>((moment == Moment::Before ? before : after)[0]), 2,
                                     16, QChar('0'));
        QStringList numbers;
        for (const Component& part : components()) {
            const std::uint64_t old = bitsOf(part, before);
            const std::uint64_t now = bitsOf(part, after);
            if (moment != Moment::Change) {
                numbers << QString::fromStdString(
                    formatScalar(part.scalar, moment == Moment::Before ? old : now));
            } else {
                numbers << (old == now
                                ? "0"
                                : QString::number(toDouble(part.scalar, now) - toDouble(part.scalar, old),
                                                  'g', 7));
            }
        }
        return numbers.join(", ");
    }

    QVariant colorOf(Moment moment, ByteView before, ByteView after) const {
        bool hasChanged = false;
        for (const Component& part : components()) {
            const Finiteness kind =
                finitenessOf(part.scalar, bitsOf(part, moment == Moment::Before ? before : after));
            if (kind != Finiteness::Finite) return colorOfNonFinite(kind == Finiteness::NaN);
            hasChanged |= bitsOf(part, before) != bitsOf(part, after);
        }
        if (hasChanged && (isGrid || moment != Moment::Before)) return theme().warning;
        return moment == Moment::Change ? theme().dimText : QVariant();
    }
};

ElementTable::ElementTable(Style style) : m_model(new Model(style, this)), m_job(new BackgroundJob(this)) {
    setModel(m_model);
    setSelectionBehavior(SelectItems);
    horizontalHeader()->setStretchLastSection(false);
    horizontalHeader()->setSortIndicatorShown(false);
    horizontalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setHighlightSections(false);
    verticalHeader()->show();
    connect(m_job, &BackgroundJob::failed, this, &ElementTable::failed);
    connect(this, &QTableView::pressed, this, [this](const QModelIndex& index) {
        const std::uint64_t column =
            m_model->isGrid ? std::min<std::uint64_t>(index.column(), m_model->rowLength - 1) : 0;
        setCursorRow(firstShownRow() + index.row());
        m_current = (firstShownRow() + index.row()) * m_model->rowLength + column;
    });
}

void ElementTable::setBuffer(std::optional<ShownBuffer> buffer) {
    m_job->cancel();
    m_model->setBuffer(std::move(buffer));
    if (!m_model->buffer) {
        m_current.reset();
        return;
    }
    const ShownBuffer& shown = *m_model->buffer;
    const int letter = QFontMetrics(monospaceFont()).horizontalAdvance('0');
    int letters = 0;
    for (const Component& part : shown.data.type().components)
        letters += sizeOf(part.scalar) == 8                              ? 24
                   : isFloating(part.scalar) || sizeOf(part.scalar) == 4 ? 17
                                                                         : 8;
    horizontalHeader()->setDefaultSectionSize(
        letter * (m_model->isHex ? 4 : std::min(letters, shown.choice.component ? 24 : 80)));
    if (m_model->isHex) setColumnWidth(kHexColumns, letter * (kHexColumns + 3));
    const QString widest = m_model->labelOf(std::max<std::uint64_t>(rowTotal(), 1) - 1);
    verticalHeader()->setFixedWidth(letter * (static_cast<int>(widest.size()) + 3));
    m_current ? goTo(*m_current) : slideTo(0);
}

std::uint64_t ElementTable::rowTotal() const {
    return m_model->buffer ? (m_model->buffer->data.count() + m_model->rowLength - 1) / m_model->rowLength
                           : 0;
}

void ElementTable::goTo(std::uint64_t index) {
    if (rowTotal() == 0) return slideTo(0);
    m_current = std::min(index, m_model->buffer.value().data.count() - 1);
    const std::uint64_t row = *m_current / m_model->rowLength;
    setCursorRow(row);
    slideTo(row - firstRow() < pageSize() ? firstRow() : row - std::min(row, pageSize() / 2), row);
}

void ElementTable::requestPage(std::uint64_t first, std::optional<std::uint64_t> rowToSelect) {
    if (!m_model->buffer) return;
    const std::uint64_t length = m_model->rowLength;
    if (rowToSelect) m_current = *rowToSelect * length + m_current.value_or(0) % length;
    m_job->start([this, shown = *m_model->buffer, first, length,
                  end = std::min(first + pageSize() + 1, rowTotal()), rowToSelect](const std::stop_token&) {
        std::vector<Row> rows;
        for (std::uint64_t number = first; number < end; ++number) {
            Row& row = rows.emplace_back(number);
            const std::uint64_t count = std::min(length, shown.data.count() - number * length);
            shown.data.read(Moment::Before, number * length, count, row.before);
            shown.data.read(Moment::After, number * length, count, row.after);
        }
        return [this, rows = std::move(rows), first, rowToSelect] {
            m_model->setRows(rows);
            verticalHeader()->viewport()->update();
            pageShown(first);
            markCurrent();
            // Only sideways: the rows in the model are those that fit.
            const int left = columnViewportPosition(currentIndex().column());
            if (rowToSelect && currentIndex().isValid() &&
                (left < 0 || left + columnWidth(0) > viewport()->width()))
                horizontalScrollBar()->setValue(horizontalScrollBar()->value() + left -
                                                viewport()->width() / 2);
        };
    });
}

void ElementTable::markCurrent() {
    const std::uint64_t row = m_current.value_or(0) / m_model->rowLength - firstShownRow();
    if (!m_current || std::cmp_greater_equal(row, m_model->rowCount())) return selectionModel()->clear();
    const auto column = m_model->isGrid ? static_cast<int>(*m_current % m_model->rowLength)
                                        : std::min(1, m_model->columnCount() - 1);
    setCurrentIndex(m_model->index(static_cast<int>(row), column));
}

void ElementTable::resizeEvent(QResizeEvent* event) {
    SlidingTable::resizeEvent(event);
    slideTo(firstRow());
}

void ElementTable::keyPressEvent(QKeyEvent* event) {
    const bool isSideways =
        m_model->isGrid && m_current && (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right);
    if (!isSideways) return SlidingTable::keyPressEvent(event);
    goTo(event->key() == Qt::Key_Right ? *m_current + 1 : std::max<std::uint64_t>(*m_current, 1) - 1);
}

}  // namespace lanescope

#include "moc_element_table.cpp"
