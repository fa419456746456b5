#include "widgets/common/panel.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QTableView>
#include <QTimer>
#include <QToolBar>

#include "widgets/common/copying.h"
#include "widgets/common/plain_text.h"

namespace lanescope {
namespace {

enum Page { MessagePage, ContentPage };

}  // namespace

Panel::Panel()
    : m_content(new QVBoxLayout),
      m_title(plainLabel()),
      m_advice(plainLabel({}, "dim")),
      m_waiting(new QTimer(this)),
      m_button(new QPushButton) {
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
    m_button->setObjectName("panelButton");
    m_button->hide();
    column->addWidget(m_button, 0, Qt::AlignHCenter);
    column->addStretch();
    addWidget(messagePage);
    // A copy is called, since the action may show another message.
    connect(m_button, &QPushButton::clicked, this, [this] {
        const std::function<void()> action = m_action;
        action();
    });

    auto* contentPage = new QWidget;
    contentPage->setLayout(m_content);
    m_content->setContentsMargins({});
    m_content->setSpacing(0);
    addWidget(contentPage);

    m_waiting->setSingleShot(true);
    m_waiting->setInterval(150);
    connect(m_waiting, &QTimer::timeout, this, [this] { showOffer(m_waitingTitle, {}, m_waitingButton); });
}

QString Panel::message() const {
    return currentIndex() == MessagePage ? m_title->text() + '\n' + m_advice->text() : QString();
}

void Panel::showContent() {
    m_waiting->stop();
    setCurrentIndex(ContentPage);
}

void Panel::showOffer(const QString& title, const QString& advice, const Button& button) {
    m_waiting->stop();
    m_button->setText(button.title);
    m_button->setVisible(!button.title.isEmpty());
    m_action = button.action;
    m_title->setText(title);
    m_advice->setText(advice);
    setCurrentIndex(MessagePage);
}

void Panel::showWaiting(const QString& title, const Button& button) {
    m_waitingButton = button;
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

void styleTable(QTableView* table, const char* copyAllTitle) {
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
    addCopyActions(table, copyAllTitle);
}

QVariant cellAlignment(bool numeric) {
    return (Qt::AlignVCenter | (numeric ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

}  // namespace lanescope

#include "moc_panel.cpp"
