#include "widgets/timeline/timeline_pane.h"

#include <QBoxLayout>
#include <QLineEdit>

#include "core/analysis/range_summary.h"
#include "core/base/text.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/refresher.h"
#include "widgets/common/trace_context.h"
#include "widgets/timeline/minimap.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope {
namespace {

QString describeRange(const Trace& trace, TimeRange range) {
    const Time resolution = std::max<Time>(range.length() / 1000, 1);
    return displayText("Selected " + formatDuration(range.length()) + ", from " +
                       formatTime(range.begin - trace.span().begin, resolution) + " to " +
                       formatTime(range.end - trace.span().begin, resolution));
}

QString describeContents(const RangeSummary& summary, TimeRange range) {
    std::string text;
    if (summary.busy > 0)
        text += " · device work in " +
                formatPercent(static_cast<double>(summary.busy) / static_cast<double>(range.length()));
    if (summary.kernels > 0)
        text += " · " + formatCount(summary.kernels, "kernel") + ", " + formatDuration(summary.kernelTime);
    if (summary.copies > 0)
        text +=
            " · " + formatCount(summary.copies, "copy", "copies") + ", " + formatBytes(summary.copiedBytes);
    if (summary.calls > 0) text += " · " + formatCount(summary.calls, "call");
    return displayText(text + " · " + formatCount(summary.events, "event") + " in all");
}

/// It lies over the minimap's corner, above the tracks' names.
void addTrackFilter(Minimap& minimap, TimelineView& timeline) {
    auto* filter = new QLineEdit(&minimap);
    filter->setObjectName("trackFilter");
    filter->setPlaceholderText("Filter the tracks");
    filter->setToolTip("Show the tracks with any of these in their names, between commas (Ctrl+Shift+T)");
    filter->setClearButtonEnabled(true);
    filter->setFocusPolicy(Qt::ClickFocus);
    filter->setStyleSheet("padding: 0 4px");
    filter->hide();
    QObject::connect(filter, &QLineEdit::textEdited, &timeline, &TimelineView::setTrackFilter);
    QObject::connect(filter, &QLineEdit::returnPressed, &timeline, qOverload<>(&QWidget::setFocus));
    QObject::connect(&timeline, &TimelineView::sceneChanged, filter, [filter, &minimap, &timeline] {
        filter->setGeometry(3, 2, timeline.scene().headerWidth - 7, minimap.height() - 5);
        filter->show();
        if (filter->text() != timeline.trackFilter()) filter->setText(timeline.trackFilter());
    });
}

}  // namespace

TimelinePane::TimelinePane(TraceContext& context)
    : m_context(context),
      m_job(new BackgroundJob(this)),
      m_timeline(new TimelineView(context)),
      m_summary(new ElidedLabel) {
    m_summary->setObjectName("rangeSummary");
    m_summary->setContentsMargins(8, 3, 8, 3);
    m_summary->hide();
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    auto* minimap = new Minimap(context, *m_timeline);
    addTrackFilter(*minimap, *m_timeline);
    column->addWidget(minimap);
    column->addWidget(m_timeline, 1);
    column->addWidget(m_summary);
    for (const auto signal : {&TraceContext::traceChanged, &TraceContext::rangeChanged}) {
        connect(&context, signal, this, [this] {
            m_summary->setVisible(m_context.range().has_value());
            if (m_context.range()) m_summary->setText(describeRange(*m_context.trace(), *m_context.range()));
            summarize();
        });
    }
    connect(m_job, &BackgroundJob::failed, m_summary, &QLabel::setText);
    new Refresher(context, this, *m_job, [this] { summarize(); });
}

void TimelinePane::summarize() {
    if (!m_context.range()) return m_job->cancel();
    m_job->start([this, trace = m_context.trace(), range = *m_context.range()](const std::stop_token& stop) {
        return [this, text = describeRange(*trace, range) +
                             describeContents(summarizeRange(*trace, range, stop), range) +
                             describeCaveats(*trace)] { m_summary->setText(text); };
    });
}

}  // namespace lanescope
