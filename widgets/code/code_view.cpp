#include "widgets/code/code_view.h"

#include <QAction>
#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "core/base/text.h"
#include "widgets/code/code_colors.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

constexpr int kMarkWidth = 20;
constexpr int kShareWidth = 26;
constexpr int kTextIndent = 8;
constexpr std::size_t kLongestLine = 500;
constexpr std::size_t kTabWidth = 4;

void paintCode(QPainter& painter, const QRect& area, const QString& text) {
    const QFontMetricsF metrics(painter.font());
    QRectF rest = area;
    qsizetype done = 0;
    const auto paintUpTo = [&](qsizetype end, const QColor& color) {
        const QString piece = text.mid(done, end - done);
        painter.setPen(color);
        painter.drawText(rest, Qt::AlignVCenter | Qt::TextSingleLine, piece);
        rest.setLeft(rest.left() + metrics.horizontalAdvance(piece));
        done = end;
    };
    for (const ColoredToken& token : coloredTokens(text)) {
        paintUpTo(token.start, theme().text);
        paintUpTo(token.end, token.color);
    }
    paintUpTo(text.size(), theme().text);
}

class CodeDelegate : public QStyledItemDelegate {
public:
    explicit CodeDelegate(CodeView* view) : QStyledItemDelegate(view), m_view(*view) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const bool current = m_view.currentLine() == index.row();
        painter->save();
        painter->setFont(m_view.font());
        if (current) {
            painter->fillRect(option.rect, blend(theme().warning, theme().base, 0.2F));
        } else if (option.state.testFlag(QStyle::State_Selected) && m_view.hasFocus()) {
            painter->fillRect(option.rect, theme().raised);
        }
        const QRect textArea = option.rect.adjusted(kTextIndent, 0, 0, 0);
        if (index.column() == CodeView::Code && m_view.showsCode()) {
            paintCode(*painter, textArea, index.data().toString());
        } else if (index.column() == CodeView::Code) {
            painter->setPen(theme().text);
            painter->drawText(textArea, Qt::AlignVCenter | Qt::TextSingleLine, index.data().toString());
        } else {
            painter->setPen(current ? theme().warning : theme().dimText);
            painter->drawText(option.rect.adjusted(0, 0, -4 - m_view.countsWidth(), 0),
                              Qt::AlignVCenter | Qt::AlignRight, index.data().toString());
            if (m_view.takesBreakpoints()) paintMarks(*painter, option, index.row());
            if (const CodeView::Count* count = m_view.countOf(index.row()))
                paintCount(*painter, option.rect, *count);
        }
        painter->restore();
    }

private:
    static void paintCount(QPainter& painter, const QRect& gutter, const CodeView::Count& count) {
        const QRectF bar(gutter.right() - kShareWidth, gutter.center().y() - 2, kShareWidth, 6);
        painter.fillRect(bar, blend(theme().dimText, theme().base, 0.25F));
        painter.fillRect(QRectF(bar.topLeft(), QSizeF(bar.width() * count.activeShare, bar.height())),
                         theme().accent);
        painter.setPen(theme().accent);
        painter.drawText(gutter.adjusted(0, 0, -kShareWidth - 5, 0), Qt::AlignVCenter | Qt::AlignRight,
                         lanescope::displayText(formatCount(count.executions)));
    }

    void paintMarks(QPainter& painter, const QStyleOptionViewItem& option, int line) const {
        const QPointF centre(option.rect.left() + kMarkWidth / 2.0 + 1, QRectF(option.rect).center().y());
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        if (m_view.hasBreakpoint(line) || option.state.testFlag(QStyle::State_MouseOver)) {
            painter.setBrush(blend(theme().error, theme().base, m_view.hasBreakpoint(line) ? 1 : 0.3F));
            painter.drawEllipse(centre, 5.5, 5.5);
        }
        if (m_view.currentLine() != line) return;
        const std::array arrow{centre + QPointF(-2, -4.5), centre + QPointF(6, 0), centre + QPointF(-2, 4.5)};
        painter.setPen(theme().base);
        painter.setBrush(theme().warning);
        painter.drawPolygon(arrow.data(), arrow.size());
    }

    const CodeView& m_view;
};

}  // namespace

class CodeView::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    const Listing& listing() const { return m_listing; }

    void setListing(Listing listing) {
        beginResetModel();
        m_listing = std::move(listing);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : m_listing.lineCount;
    }
    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : ColumnCount; }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid()) return {};
        const auto& view = *static_cast<CodeView*>(QObject::parent());
        if (role == Qt::ToolTipRole && index.column() == Gutter && view.takesBreakpoints()) {
            const Count* count = view.countOf(index.row());
            const std::string facts =
                count == nullptr ? ""
                                 : "Waves ran it " + formatCount(count->executions, "time") + ", with " +
                                       formatPercent(count->activeShare) + " of their lanes active. ";
            return displayText(facts + "Click to set or clear a breakpoint (F9).");
        }
        if (role != Qt::DisplayRole) return {};
        return index.column() == Gutter ? m_listing.label(index.row()) : m_listing.text(index.row());
    }

private:
    Listing m_listing;
};

CodeView::CodeView(Breakpoints breakpoints)
    : m_model(new Model(this)), m_takesBreakpoints(breakpoints == Breakpoints::Yes) {
    setFont(monospaceFont());
    setModel(m_model);
    styleTable(this);
    setItemDelegate(new CodeDelegate(this));
    setAlternatingRowColors(false);
    viewport()->setAttribute(Qt::WA_Hover);
    horizontalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    if (!m_takesBreakpoints) return;

    auto* toggle = new QAction("Toggle &breakpoint", this);
    toggle->setShortcut(Qt::Key_F9);
    toggle->setShortcutContext(Qt::WidgetShortcut);
    addAction(toggle);
    connect(toggle, &QAction::triggered, this, [this] {
        if (currentIndex().isValid()) emit breakpointToggled(currentIndex().row());
    });
    connect(this, &QTableView::clicked, this, [this](const QModelIndex& index) {
        if (index.column() == Gutter) emit breakpointToggled(index.row());
    });
}

bool CodeView::showsCode() const {
    return m_model->listing().isCode;
}

void CodeView::setListing(Listing listing) {
    m_current.reset();
    m_breakpoints.clear();
    m_counts.clear();
    m_countsWidth = 0;
    m_model->setListing(std::move(listing));
    fitColumns();
}

void CodeView::setMarks(std::optional<int> current, std::set<int> breakpoints) {
    m_breakpoints = std::move(breakpoints);
    if (std::exchange(m_current, current) != current) revealCurrentLine();
    viewport()->update();
}

void CodeView::setCounts(std::map<int, Count> counts) {
    m_counts = std::move(counts);
    std::uint64_t most = 0;
    for (const auto& [line, count] : m_counts) most = std::max(most, count.executions);
    m_countsWidth = m_counts.empty() ? 0
                                     : fontMetrics().horizontalAdvance(displayText(formatCount(most))) +
                                           kShareWidth + 2 * kTextIndent;
    fitColumns();
    viewport()->update();
}

const CodeView::Count* CodeView::countOf(int line) const {
    const auto found = m_counts.find(line);
    return found != m_counts.end() ? &found->second : nullptr;
}

void CodeView::scrollTo(const QModelIndex& index, ScrollHint hint) {
    const int left = horizontalScrollBar()->value();
    QTableView::scrollTo(index, hint);
    horizontalScrollBar()->setValue(left);
}

void CodeView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitColumns();
    revealCurrentLine();
}

void CodeView::fitColumns() {
    const Listing& listing = m_model->listing();
    if (listing.lineCount == 0) return;
    const int gutter = kMarkWidth + 6 + m_countsWidth +
                       fontMetrics().horizontalAdvance(listing.label(listing.lineCount - 1));
    const int code = fontMetrics().horizontalAdvance(QString(listing.longestLine + 1, '0')) + kTextIndent;
    setColumnWidth(Gutter, gutter);
    setColumnWidth(Code, std::max(code, viewport()->width() - gutter));
}

void CodeView::revealCurrentLine() {
    if (!m_current) return;
    executeDelayedItemsLayout();
    const QModelIndex index = m_model->index(*m_current, Gutter);
    const int context = 2 * verticalHeader()->defaultSectionSize();
    const QRect line = visualRect(index);
    if (line.top() < context || line.bottom() > viewport()->height() - context)
        scrollTo(index, PositionAtCenter);
}

QString codeText(std::string_view line) {
    std::string expanded;
    for (const char character : line.substr(0, kLongestLine)) {
        const bool tab = character == '\t';
        expanded.append(tab ? kTabWidth - expanded.size() % kTabWidth : 1, tab ? ' ' : character);
    }
    return displayText(expanded);
}

int codeWidth(std::string_view line) {
    line = line.substr(0, kLongestLine);
    return static_cast<int>(line.size() + (kTabWidth - 1) * std::ranges::count(line, '\t'));
}

CodeView::Listing listingOfLines(const std::shared_ptr<const std::vector<std::string>>& lines) {
    CodeView::Listing listing{.lineCount = static_cast<int>(lines->size()),
                              .label = [](int line) { return QString::number(line + 1); },
                              .text = [lines](int line) { return codeText((*lines)[line]); }};
    for (const std::string& line : *lines)
        listing.longestLine = std::max(listing.longestLine, codeWidth(line));
    return listing;
}

}  // namespace lanescope

#include "moc_code_view.cpp"
