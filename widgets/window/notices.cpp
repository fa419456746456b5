#include "widgets/window/notices.h"

#include <QAction>
#include <QBoxLayout>
#include <QPainter>
#include <QPlainTextEdit>
#include <QTimer>
#include <QToolButton>

#include "core/analysis/summary.h"
#include "core/base/text.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

constexpr int kIconSize = 16;
constexpr int kMargin = 10;

}  // namespace

Banner::Banner(QColor Theme::* color, QLabel* label)
    : m_color(color), m_label(label), m_button(new QToolButton) {
    auto* row = new QHBoxLayout;
    row->addWidget(m_label, 1);
    row->addWidget(m_button, 0, Qt::AlignTop);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(kIconSize + 2 * kMargin, 3, 4, 3);
    column->addLayout(row);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    hide();
}

QString Banner::text() const {
    return isHidden() ? QString() : m_label->text();
}

void Banner::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), blend(theme().*m_color, theme().base, 0.18F));
    const int top = m_button->geometry().center().y() - kIconSize / 2;
    themedIcon("warning", m_color).paint(&painter, kMargin, top, kIconSize, kIconSize);
}

ErrorBanner::ErrorBanner() : Banner(&Theme::error, plainLabel()) {
    label()->setWordWrap(true);
    label()->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label()->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    button()->setIcon(themedIcon("close"));
    button()->setToolTip("Dismiss");
    connect(button(), &QToolButton::clicked, this, &QWidget::hide);
}

void ErrorBanner::showError(const QString& sentence) {
    label()->setText(sentence);
    show();
}

WarningBanner::WarningBanner(const TraceContext& context)
    : Banner(&Theme::warning, new ElidedLabel), m_context(context), m_all(new QPlainTextEdit) {
    m_all->setReadOnly(true);
    m_all->setMaximumHeight(fontMetrics().height() * 7);
    layout()->addWidget(m_all);
    m_all->hide();
    button()->setText("Show all");
    button()->setCheckable(true);
    connect(button(), &QToolButton::toggled, m_all, &QWidget::setVisible);
    connect(&context, &TraceContext::traceChanged, this, [this] {
        m_warningsSeen.reset();
        button()->setChecked(false);
        hide();
        refresh();
    });
    connect(&context, &TraceContext::traceGrew, this, [this] {
        m_warningsSeen.reset();
        refresh();
    });
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &WarningBanner::refresh);
    timer->start(1000);
}

void WarningBanner::refresh() {
    if (!m_context.trace()) return;
    const std::size_t count = m_context.trace()->warnings().size();
    if (std::exchange(m_warningsSeen, count) == count) return;

    const Summary summary = summarize(*m_context.trace());
    QStringList counts;
    QStringList sentences;
    if (summary.lost > 0) counts << displayText(formatCount(summary.lost, "record") + " lost");
    if (summary.untimed > 0) counts << displayText(formatCount(summary.untimed) + " untimed");
    if (!summary.warnings.empty()) counts << displayText(formatCount(summary.warnings.size(), "warning"));
    for (const std::string& warning : summary.warnings) sentences << displayText(warning);
    if (summary.untimed > 0) {
        sentences << displayText("Untimed: " + formatCount(summary.untimed, "piece", "pieces") +
                                 " of device work, left out of all totals of time.");
    }
    label()->setText((sentences.size() > 1 ? counts.join(", ") + " · " : "") + sentences.value(0));
    if (const QString all = sentences.join('\n'); all != m_all->toPlainText()) m_all->setPlainText(all);
    setVisible(!counts.isEmpty());
}

}  // namespace lanescope
