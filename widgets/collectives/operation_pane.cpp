#include "widgets/collectives/operation_pane.h"

#include <fmt/format.h>

#include <QPainter>
#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/collectives/wording.h"
#include "widgets/collectives/grid_painter.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {
namespace {

using namespace collectives;

constexpr int kMargin = 8;

}  // namespace

OperationPane::OperationPane() {
    setMinimumWidth(190);
}

void OperationPane::clear() {
    m_report.reset();
    m_lines.clear();
    update();
}

void OperationPane::setOperation(SharedJob report, std::uint32_t operation, std::uint32_t rank) {
    m_report = std::move(report);
    m_operation = operation;
    m_rank = rank;
    const Job& job = m_report->job;
    const Operation& it = job.operations[operation];
    const OperationTime& time = m_report->study.operations[operation];
    const CallRef lead = job.leadOf(it);

    m_lines = QStringList{displayText(describe(job, it)),
                          displayText(fmt::format("Operation {}: {}", operation, titleOf(job, it)))};
    if (time.hasKernels())
        m_lines << displayText(fmt::format("Waiting {} on average, transfer {}", formatDuration(time.waiting),
                                           formatDuration(time.transfer())));
    if (const std::optional<Rates> rates = ratesOf(job, m_report->study, operation)) {
        const double rate = rates->bytes / rates->seconds;
        m_lines << displayText(fmt::format(
            "Algorithm {}, bus {}", formatRate(rate),
            formatRate(rate * busFactor(job.call(lead).kind, job.communicators[it.communicator].size))));
    }
    if (const std::uint32_t size =
            isTransfer(job.call(lead).kind) ? 2 : job.communicators[it.communicator].size;
        it.callCount < size)
        m_lines << displayText(
            fmt::format("{} of its {} ranks have it", formatCount(it.callCount), formatCount(size)));

    const std::span<const CallRef> calls = job.callsOf(it);
    m_calls.assign(calls.begin(), calls.end());
    std::ranges::stable_sort(m_calls, std::greater(),
                             [&](CallRef ref) { return time.arrivalOf(job.call(ref)); });
    update();
}

void OperationPane::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().base);
    QRect rest = rect().adjusted(kMargin, 5, -kMargin, -4);
    painter.setPen(theme().dimText);
    if (!m_report)
        return painter.drawText(rest, Qt::AlignCenter | Qt::TextWordWrap,
                                "Click a cell to see when each rank arrived.");
    for (const QString& line : m_lines) {
        const bool isTitle = &line == &m_lines.constFirst();
        painter.setFont(isTitle ? headingFont(font()) : font());
        painter.setPen(isTitle ? theme().text : theme().dimText);
        QRect used;
        painter.drawText(rest, Qt::TextWordWrap, line, &used);
        rest.setTop(used.bottom() + 2);
    }
    if (m_report->study.operations[m_operation].hasArrivals()) paintBars(painter, rest.adjusted(0, 5, 0, 0));
}

void OperationPane::paintBars(QPainter& painter, QRect area) const {
    const Job& job = m_report->job;
    const OperationTime& time = m_report->study.operations[m_operation];
    const int line = fontMetrics().height() + 2;
    const auto room = static_cast<std::size_t>(std::max(area.height() / line, 0));
    if (room == 0) return;
    std::vector<CallRef> shown = m_calls;
    if (shown.size() > room) {
        // The last line counts the rest, and the one before it is the chosen rank's, or else the earliest's.
        const auto chosen = std::ranges::find(shown, m_rank, &CallRef::rank);
        const std::size_t kept = std::max<std::size_t>(room - 1, 1);
        if (kept > 1)
            shown[kept - 1] =
                chosen != shown.end() && std::cmp_greater_equal(chosen - shown.begin(), kept - 1)
                    ? *chosen
                    : shown.back();
        shown.resize(kept);
    }

    const int nameWidth = fontMetrics().horizontalAdvance(QString("Rank %1 ").arg(job.size * 10));
    const int lateWidth = fontMetrics().horizontalAdvance(" +00.0 ms");
    const QRect bars = area.adjusted(nameWidth, 0, -lateWidth, 0);
    const double length = static_cast<double>(std::max<Time>(std::max(time.end, time.last) - time.first, 1));
    const auto xOf = [&](Time moment) {
        return bars.left() +
               static_cast<int>(static_cast<double>(moment - time.first) / length * (bars.width() - 2));
    };
    QRect row(area.topLeft(), QSize(area.width(), line));
    for (const CallRef ref : shown) {
        const Call& call = job.call(ref);
        const int start = xOf(time.arrivalOf(call));
        const int turn = xOf(time.arrivalOf(call) + time.waitingOf(call));
        painter.fillRect(bars.left(), row.center().y(), bars.width(), 1, theme().border);
        painter.fillRect(start, row.top() + 4, turn - start, line - 7, QColor(kWaitingRgb));
        painter.fillRect(turn, row.top() + 4, std::max(time.hasKernels() ? xOf(call.end) - turn : 0, 2),
                         line - 7, time.hasKernels() ? QColor(kTransferRgb) : theme().text);
        painter.setPen(ref.rank == m_rank ? theme().text : theme().dimText);
        painter.drawText(row, Qt::AlignVCenter, QString("Rank %1").arg(job.ranks[ref.rank].number));
        if (time.latenessOf(call) > 0)
            painter.drawText(row, Qt::AlignVCenter | Qt::AlignRight,
                             displayText('+' + formatDuration(time.latenessOf(call))));
        row.translate(0, line);
    }
    painter.setPen(theme().dimText);
    if (shown.size() < m_calls.size() && room > 1)
        painter.drawText(row, Qt::AlignVCenter,
                         displayText("and " + formatCount(m_calls.size() - shown.size(), "more rank")));
}

}  // namespace lanescope
