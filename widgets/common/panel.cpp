#include "widgets/common/panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QTableView>
#include <QTimer>
#include <QToolBar>

#include "widgets/common/plain_text.h"

namespace lanescope {
namespace {

enum Page { MessagePage, ContentPage };

}  // namespace

Panel::Panel()
    : m_content(new QVBoxLayout),
      m_title(plainLabel()),
      m_advice(plainLabel({}, "dim")),
      m_waiting(new QTimer(this)) {
    auto* messagePage = new QWidget;
    messagePage->setBackgroundRole(QPalette::Base);
    messagePage->setAutoFillBackground(true);
    auto* column = new QVBoxLayout(messagePage);
    column->setContentsMargins(24, 8, 24, 8);
    column->addStretch();
    m_title->setFont(headingFont(font(), 1.1));
    for (QLabel* label : {m_title, m_advice}) {
        label->setAlignment(Qt::AlignCenter);
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        column->addWidget(label);
    }
    column->addStretch();
    addWidget(messagePage);

    auto* contentPage = new QWidget;
    contentPage->setLayout(m_content);
    m_content->setContentsMargins({});
    m_content->setSpacing(0);
    addWidget(contentPage);

    m_waiting->setSingleShot(true);
    m_waiting->setInterval(150);
    connect(m_waiting, &QTimer::timeout, this, [this] { showMessage(m_waitingTitle, {}); });
}

QString Panel::message() const {
    return currentIndex() == MessagePage ? m_title->text() + '\n' + m_advice->text() : QString();
}

void Panel::showContent() {
    m_waiting->stop();
    setCurrentIndex(ContentPage);
}

void Panel::showMessage(const QString& title, const QString& advice) {
    m_waiting->stop();
    m_title->setText(title);
    m_advice->setText(advice);
    setCurrentIndex(MessagePage);
}

void Panel::showWaiting(const QString& title) {
    m_waitingTitle = title;
    if (!m_waiting->isActive()) m_waiting->start();
}

bool isInSight(const QWidget& widget) {
    const QWidget* window = widget.window();
    return widget.isVisible() &&
           window->rect().intersects({widget.mapTo(window, QPoint(0, 0)), widget.size()});
}

QToolBar* makeToolRow() {
    auto* row = new QToolBar;
    row->setIconSize({16, 16});
    return row;
}

void styleTable(QTableView* table) {
    table->setSelectionBehavior(QAbstractItemView::SelectRows);
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table->setAlternatingRowColors(true);
    table->setIconSize({9, 9});
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setTabKeyNavigation(false);
    table->horizontalHeader()->setHighlightSections(false);
    QHeaderView* rows = table->verticalHeader();
    rows->hide();
    rows->setMinimumSectionSize(1);
    rows->setDefaultSectionSize(table->fontMetrics().height() + 6);
    rows->setSectionResizeMode(QHeaderView::Fixed);
    addCopyAction(table);
}

QVariant cellAlignment(bool numeric) {
    return (Qt::AlignVCenter | (numeric ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

void addCopyAction(QAbstractItemView* view) {
    auto* copy = new QAction("&Copy", view);
    copy->setShortcut(QKeySequence::Copy);
    copy->setShortcutContext(Qt::WidgetShortcut);
    QObject::connect(copy, &QAction::triggered, view, [view] {
        const QModelIndex current = view->currentIndex();
        if (!current.isValid()) return;
        QStringList cells;
        for (int column = 0; column < view->model()->columnCount(current.parent()); ++column) {
            cells << current.siblingAtColumn(column).data().toString();
        }
        QGuiApplication::clipboard()->setText(cells.join('\t'));
    });
    view->addAction(copy);
    view->setContextMenuPolicy(Qt::ActionsContextMenu);
}

}  // namespace lanescope

#include "moc_panel.cpp"
