#include "widgets/timeline/search_bar.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QToolButton>

#include "core/base/text.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope {

using Direction = NameSearch::Direction;

SearchBar::SearchBar(TraceContext& context, TimelineView& timeline)
    : m_context(context),
      m_timeline(timeline),
      m_job(new BackgroundJob(this)),
      m_text(new QLineEdit),
      m_count(plainLabel({}, "dim")) {
    m_text->setObjectName("search");
    m_text->setPlaceholderText("Search (Ctrl+F)");
    m_text->setClearButtonEnabled(true);
    m_text->addAction(themedIcon("search", &Theme::dimText), QLineEdit::LeadingPosition);
    m_text->setFixedWidth(fontMetrics().averageCharWidth() * 26);
    m_count->setObjectName("matches");
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(4, 0, 0, 0);
    row->setSpacing(2);
    row->addWidget(m_text);
    for (const Direction direction : {Direction::Backward, Direction::Forward}) {
        const bool isForward = direction == Direction::Forward;
        auto* button = new QToolButton;
        button->setObjectName(isForward ? "nextMatch" : "previousMatch");
        button->setIcon(themedIcon(isForward ? "down" : "up"));
        button->setToolTip(isForward ? "Next match (Enter, F3)" : "Previous match (Shift+Enter, Shift+F3)");
        connect(button, &QToolButton::clicked, this, [this, direction] { step(direction); });
        row->addWidget(button);
    }
    row->addWidget(m_count);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);

    connect(m_text, &QLineEdit::textChanged, this, &SearchBar::search);
    connect(&context, &TraceContext::traceChanged, m_text, &QLineEdit::clear);
    connect(&context, &TraceContext::traceGrew, this, [this] {
        if (m_search && !m_job->isBusy()) search();
    });
    connect(m_job, &BackgroundJob::failed, &context, &TraceContext::failed);
}

void SearchBar::takeFocus() {
    m_text->setFocus();
    m_text->selectAll();
}

void SearchBar::search() {
    m_job->cancel();
    const std::string text = m_text->text().trimmed().toStdString();
    m_search = text.empty() || !m_context.trace()
                   ? nullptr
                   : std::make_shared<const NameSearch>(*m_context.trace(), text);
    m_count->setText(m_search ? displayText(formatCount(m_search->count(), "match", "matches")) : QString());
    setRole(m_text, m_search && m_search->count() == 0 ? "invalid" : "");
    m_timeline.setSearch(m_search);
}

void SearchBar::step(Direction direction) {
    if (!m_search) return takeFocus();
    const std::optional<PlacedEvent>& selected = m_context.selection().event;
    const TimeRange view = m_timeline.scene().scale.view();
    const TimeRange first = m_context.range().value_or(view);
    const NameSearch::Place from =
        selected && view.overlaps(selected->start, selected->end)
            ? NameSearch::Place{selected->start, selected->id}
            : NameSearch::Place{direction == Direction::Forward ? first.begin - 1 : first.end};
    m_job->start(
        [this, trace = m_context.trace(), search = m_search, from, direction](const std::stop_token& stop) {
            return [this, found = search->next(*trace, from, direction, stop)] {
                if (found) m_context.selectEvent(*found, TraceContext::Reveal::Yes);
            };
        });
}

void SearchBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        return step(event->modifiers().testFlag(Qt::ShiftModifier) ? Direction::Backward
                                                                   : Direction::Forward);
    if (event->key() != Qt::Key_Escape) return event->ignore();
    m_text->clear();
    m_timeline.setFocus();
}

}  // namespace lanescope
