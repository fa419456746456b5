#include "widgets/lanes/code_pane.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QPushButton>
#include <QToolButton>
#include <algorithm>

#include "core/debuginfo/names.h"
#include "widgets/code/code_view.h"
#include "widgets/common/plain_text.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/lanes/lane_studies.h"

namespace lanescope {
namespace {

constexpr int kColumnsSideBySide = 120;
constexpr int kLinesAboveEachOther = 20;

CodeView::Listing listingOf(const std::shared_ptr<const std::vector<DisassemblyLine>>& code) {
    CodeView::Listing listing{
        .lineCount = static_cast<int>(code->size()),
        .label =
            [code](int line) { return '+' + QString::number((*code)[line].address - code->front().address); },
        .text = [code](int line) { return codeText((*code)[line].text); }};
    for (const DisassemblyLine& line : *code)
        listing.longestLine = std::max(listing.longestLine, codeWidth(line.text));
    return listing;
}

/// Marks the wave's place and the breakpoints, on the lines that `lineOf` finds for them.
void mark(CodeView& view, const LaneSnapshot& now,
          const std::function<std::optional<int>(const CodePlace&)>& lineOf) {
    std::set<int> breakpoints;
    for (const Breakpoint& breakpoint : now.breakpoints) {
        for (const CodePlace& place : breakpoint.places) {
            if (const std::optional<int> line = lineOf(place); line && breakpoint.isEnabled)
                breakpoints.insert(*line);
        }
    }
    view.setMarks(now.wave.state == WaveState::Ended || now.isRunning ? std::nullopt : lineOf(now.place()),
                  std::move(breakpoints));
}

}  // namespace

CodePane::CodePane(LaneDebugger& debugger, const LaneStudies& studies)
    : QSplitter(Qt::Vertical),
      m_debugger(debugger),
      m_studies(studies),
      m_locate(new QPushButton("Locate the source file…")),
      m_sourceTitle(new ElidedLabel("dim")),
      m_source(new CodeView),
      m_disassemblyTitle(new ElidedLabel("dim")),
      m_disassembly(new CodeView) {
    m_source->setObjectName("source");
    m_sourceTitle->setObjectName("sourceTitle");
    m_disassembly->setObjectName("disassembly");
    m_disassemblyTitle->setObjectName("disassemblyTitle");
    addWidget(titled(m_sourceTitle, m_source, "Disassembly"));
    addWidget(titled(m_disassemblyTitle, m_disassembly, "Source"));
    m_locate->setObjectName("locateSource");
    widget(1)->layout()->addWidget(m_locate);
    setHandleWidth(2);
    setSizes({2000, 1000});

    connect(&debugger, &LaneDebugger::snapshotChanged, this, &CodePane::refresh);
    connect(&studies, &LaneStudies::profileChanged, this, &CodePane::showCounts);
    connect(m_locate, &QPushButton::clicked, this, &CodePane::askForSource);
    connect(m_source, &CodeView::breakpointToggled, this, [this](int line) {
        m_debugger.toggleBreakpoint(
            {.file = m_shown->sourceFile, .line = static_cast<std::uint32_t>(line) + 1});
    });
    connect(m_disassembly, &CodeView::breakpointToggled, this, [this](int line) {
        m_debugger.toggleBreakpoint({.address = m_shown->disassembly->at(line).address});
    });
}

QWidget* CodePane::titled(QLabel* title, CodeView* view, const char* other) {
    auto* turn = new QToolButton;
    turn->setObjectName(QString("show") + other);
    turn->setText(other);
    turn->setStyleSheet("padding: 1px 6px");
    connect(turn, &QToolButton::clicked, this, [this] {
        m_prefersSource = !m_prefersSource;
        choosePanes();
    });
    m_switches << turn;
    title->setContentsMargins(8, 4, 8, 4);
    auto* heading = new QHBoxLayout;
    heading->addWidget(title, 1);
    heading->addWidget(turn);
    auto* pane = new QWidget;
    auto* column = new QVBoxLayout(pane);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(heading);
    column->addWidget(view);
    return pane;
}

void CodePane::choosePanes() {
    const QFontMetrics metrics = m_source->fontMetrics();
    const bool isWide = width() > kColumnsSideBySide * metrics.horizontalAdvance('0');
    const bool takeTurns = m_hasSource && !isWide && height() < kLinesAboveEachOther * metrics.height();
    widget(0)->setVisible(m_hasSource && (!takeTurns || m_prefersSource));
    widget(1)->setVisible(!takeTurns || !m_prefersSource);
    for (QWidget* turn : std::as_const(m_switches)) turn->setVisible(takeTurns);
    if (const Qt::Orientation fitting = isWide ? Qt::Horizontal : Qt::Vertical; fitting != orientation()) {
        setOrientation(fitting);
        setSizes({2000, 1000});
    }
}

void CodePane::refresh() {
    const std::shared_ptr<const LaneSnapshot>& now = m_debugger.snapshot();
    if (now) {
        showSource(*now);
        showDisassembly(*now);
    } else {
        m_source->setListing({});
        m_disassembly->setListing({});
    }
    m_shown = now;
    showCounts();
}

void CodePane::resizeEvent(QResizeEvent* event) {
    QSplitter::resizeEvent(event);
    choosePanes();
}

void CodePane::showCounts() {
    std::map<int, CodeView::Count> lines;
    std::map<int, CodeView::Count> instructions;
    if (const LaunchProfile* profile = m_studies.profile().get(); profile != nullptr && m_shown) {
        if (const auto file = profile->lines.find(m_shown->sourceFile); file != profile->lines.end()) {
            for (const auto& [line, count] : file->second)
                lines[static_cast<int>(line) - 1] = {count.executions, count.activeShare()};
        }
        for (int row = 0; m_shown->disassembly && row < std::ssize(*m_shown->disassembly); ++row) {
            const auto count = profile->instructions.find((*m_shown->disassembly)[row].address);
            if (count != profile->instructions.end())
                instructions[row] = {count->second.executions, count->second.activeShare()};
        }
    }
    m_source->setCounts(std::move(lines));
    m_disassembly->setCounts(std::move(instructions));
}

void CodePane::askForSource() {
    auto* dialog =
        new QFileDialog(window(), "Where is " + displayText(m_shown->sourceFile).section('/', -1) + '?');
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, recorded = std::filesystem::path(m_shown->sourceFile)](const QString& path) {
                const std::filesystem::path found = path.toStdString();
                m_debugger.substitutePath(recorded.parent_path(), found.parent_path());
                m_debugger.substitutePath(recorded, found);
            });
    dialog->open();
}

void CodePane::showSource(const LaneSnapshot& now) {
    m_hasSource = now.source && !now.source->lines.empty();
    choosePanes();
    m_locate->setVisible(now.source && !m_hasSource);
    if (!m_hasSource) return;
    if (!m_shown || m_shown->source != now.source)
        m_source->setListing(listingOfLines({now.source, &now.source->lines}));
    mark(*m_source, now, [&](const CodePlace& place) -> std::optional<int> {
        if (!place.location || place.location->file != now.sourceFile) return std::nullopt;
        return static_cast<int>(place.location->line) - 1;
    });
    QString title = displayText(now.sourceFile).section('/', -1);
    if (const std::optional<int> line = m_source->currentLine()) title += ':' + QString::number(*line + 1);
    if (!now.place().function.empty()) title += ", in " + displayText(shortKernelName(now.place().function));
    m_sourceTitle->setText(title);
}

void CodePane::showDisassembly(const LaneSnapshot& now) {
    QString title = "Disassembly";
    if (!now.shape.hasLines) {
        title += " · compile with -g to see the source";
    } else if (now.source && now.source->lines.empty()) {
        title += " · " + displayText(now.source->missing);
    } else if (now.wave.state != WaveState::Ended) {
        title += ", at " + hexText(now.place().pc);
    }
    m_disassemblyTitle->setText(title);
    if (!now.disassembly) return;
    if (!m_shown || m_shown->disassembly != now.disassembly)
        m_disassembly->setListing(listingOf(now.disassembly));
    mark(*m_disassembly, now, [&code = *now.disassembly](const CodePlace& place) -> std::optional<int> {
        const auto found = std::ranges::lower_bound(code, place.pc, {}, &DisassemblyLine::address);
        if (found == code.end() || found->address != place.pc) return std::nullopt;
        return static_cast<int>(found - code.begin());
    });
}

}  // namespace lanescope
