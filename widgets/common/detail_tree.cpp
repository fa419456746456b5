#include "widgets/common/detail_tree.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTextLayout>

#include "widgets/common/copying.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

constexpr int kLinkRole = Qt::UserRole;
constexpr int kPointerRole = Qt::UserRole + 1;
constexpr int kIndent = 14;
constexpr int kMargin = 4;
constexpr int kRowPadding = 5;
constexpr int kTypeGap = 12;
constexpr qsizetype kMostLines = 6;
/// More than kMostLines can hold.
constexpr qsizetype kLongestWrapped = 2000;

/// The last line takes all that is left.
QStringList wrap(const QString& whole, const QFont& font, int width) {
    const QString text = whole.left(kLongestWrapped);
    QTextLayout layout(text, font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    layout.beginLayout();
    QStringList lines;
    for (QTextLine line = layout.createLine(); line.isValid() && lines.size() < kMostLines;
         line = layout.createLine()) {
        line.setLineWidth(width);
        lines << text.mid(line.textStart(), lines.size() + 1 < kMostLines ? line.textLength() : -1);
    }
    layout.endLayout();
    return lines;
}

class WrappingDelegate : public QStyledItemDelegate {
public:
    explicit WrappingDelegate(DetailTree* tree) : QStyledItemDelegate(tree), m_tree(*tree) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return {0,
                static_cast<int>(linesOf(option, index).size()) * option.fontMetrics.height() + kRowPadding};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& given,
               const QModelIndex& index) const override {
        QStyleOptionViewItem option = given;
        initStyleOption(&option, index);
        option.text.clear();
        m_tree.style()->drawControl(QStyle::CE_ItemViewItem, &option, painter, &m_tree);

        const bool isValue = index.column() == DetailTree::ValueColumn;
        const int height = option.fontMetrics.height();
        QRect line(option.rect.left() + kMargin, option.rect.top() + kRowPadding / 2 - height,
                   option.rect.width() - 2 * kMargin, height);
        const auto draw = [&](const QString& piece, Qt::Alignment side) {
            painter->drawText(line, side | Qt::TextSingleLine,
                              option.fontMetrics.elidedText(piece.trimmed(), Qt::ElideRight, line.width()));
        };
        painter->save();
        painter->setFont(option.font);
        painter->setPen(index.data(kLinkRole).isValid() || index.data(kPointerRole).isValid() ? theme().accent
                                                                                              : theme().text);
        for (const QString& piece : linesOf(option, index)) {
            line.translate(0, height);
            draw(piece, Qt::AlignLeft);
        }
        painter->setPen(theme().dimText);
        if (isValue) draw(typeOf(index), Qt::AlignRight);
        painter->restore();
    }

private:
    static QString typeOf(const QModelIndex& index) {
        return index.siblingAtColumn(DetailTree::TypeColumn).data().toString();
    }

    /// The type shares the last line, which is empty if it needs one for itself.
    QStringList linesOf(const QStyleOptionViewItem& option, const QModelIndex& index) const {
        const bool isName = index.column() == DetailTree::NameColumn;
        const QString text = index.data().toString();
        if (isName && (!index.parent().isValid() || m_tree.isFirstColumnSpanned(index.row(), index.parent())))
            return {text};
        int width = m_tree.columnWidth(index.column()) - 2 * kMargin;
        for (QModelIndex above = index; isName && above.isValid(); above = above.parent()) width -= kIndent;
        QStringList lines = wrap(text, option.font, std::max(width - 1, kIndent));
        const QString type = isName ? QString() : typeOf(index);
        if (lines.isEmpty() ||
            (!type.isEmpty() && !lines.last().isEmpty() &&
             option.fontMetrics.horizontalAdvance(lines.last() + type) + kTypeGap > width)) {
            lines << QString();
        }
        return lines;
    }

    const DetailTree& m_tree;
};

}  // namespace

DetailTree::DetailTree() {
    setColumnCount(TypeColumn + 1);
    hideColumn(TypeColumn);
    setHeaderHidden(true);
    setItemDelegate(new WrappingDelegate(this));
    setAlternatingRowColors(true);
    setIndentation(kIndent);
    setVerticalScrollMode(ScrollPerPixel);
    // A bar that came and went would wrap the values anew each time.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    header()->setStretchLastSection(false);
    addCopyActions(this, "Copy &all");
    connect(this, &QTreeWidget::itemClicked, this, [this](const QTreeWidgetItem* item, int column) {
        if (const QVariant link = item->data(column, kLinkRole); link.isValid())
            emit linkClicked(PlacedEvent(m_links.at(link.toUInt())));
        if (const QVariant pointer = item->data(column, kPointerRole); pointer.isValid())
            emit pointerClicked(pointer.toUInt());
    });
}

void DetailTree::setSections(const std::vector<Detail>& sections) {
    clear();
    updateSections(sections);
}

void DetailTree::updateSections(const std::vector<Detail>& sections) {
    m_links.clear();
    m_widestName = 0;
    fill(invisibleRootItem(), sections, 0);
    fitColumns();
}

void DetailTree::fill(QTreeWidgetItem* parent, const std::vector<Detail>& details, int depth) {
    int row = 0;
    for (const Detail& detail : details) {
        QTreeWidgetItem* item = parent->child(row);
        const bool isNew = !item || item->text(NameColumn) != detail.name;
        if (isNew) parent->insertChild(row, item = new QTreeWidgetItem({detail.name}));
        ++row;
        item->setText(ValueColumn, detail.value);
        item->setText(TypeColumn, detail.type);
        item->setToolTip(NameColumn, plainToolTip(detail.name));
        item->setToolTip(ValueColumn, plainToolTip((detail.value + '\n' + detail.type).trimmed()));
        item->setData(ValueColumn, kLinkRole, detail.link ? QVariant::fromValue(m_links.size()) : QVariant());
        item->setData(ValueColumn, kPointerRole, detail.pointer ? QVariant(*detail.pointer) : QVariant());
        if (detail.link) m_links.push_back(*detail.link);
        if (depth == 0) item->setFont(NameColumn, headingFont(font()));
        item->setFirstColumnSpanned(detail.value.isEmpty() && detail.type.isEmpty());
        if (!item->isFirstColumnSpanned()) {
            const int width = QFontMetrics(item->font(NameColumn)).horizontalAdvance(detail.name);
            m_widestName = std::max(m_widestName, width + (depth + 1) * kIndent + 3 * kMargin);
        }
        fill(item, detail.children, depth + 1);
        if (isNew) item->setExpanded(!detail.startsFolded);
    }
    while (parent->childCount() > row) delete parent->takeChild(row);
}

void DetailTree::fitColumns() {
    const int room = viewport()->width();
    setColumnWidth(NameColumn, std::min(m_widestName, room * 2 / 5));
    setColumnWidth(ValueColumn, room - columnWidth(NameColumn));
    scheduleDelayedItemsLayout();
}

void DetailTree::resizeEvent(QResizeEvent* event) {
    QTreeWidget::resizeEvent(event);
    fitColumns();
}

}  // namespace lanescope

#include "moc_detail_tree.cpp"
