#include "widgets/buffers/buffer_view.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QTabBar>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/buffers/buffer_export.h"
#include "widgets/buffers/buffer_controls.h"
#include "widgets/buffers/element_table.h"
#include "widgets/buffers/heat_map.h"
#include "widgets/buffers/history_table.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"
#include "widgets/plots/value_plot.h"

namespace lanescope {
namespace {

constexpr std::size_t kPlotBins = 2000;
constexpr std::size_t kHistogramBins = 100;
constexpr std::size_t kImageCells = 1024;

Progress stoppedBy(const std::stop_token& stop) {
    return {stop, {}};
}

QWidget* withBar(ElementTable* table) {
    auto* page = new QWidget;
    page->setLayout(table->withPositionBar());
    page->layout()->setContentsMargins({});
    page->layout()->setSpacing(0);
    return page;
}

}  // namespace

struct BufferView::Opened {
    std::shared_ptr<const Trace> trace;
    DumpedLaunch launch;
};

BufferView::BufferView(TraceContext& context)
    : m_context(context),
      m_launchJob(new BackgroundJob(this)),
      m_summaryJob(new BackgroundJob(this)),
      m_pageJob(new BackgroundJob(this)),
      m_searchJob(new BackgroundJob(this)),
      m_exportJob(new BackgroundJob(this)),
      m_controls(new BufferControls),
      m_tabs(new QTabBar),
      m_pages(new QStackedWidget),
      m_table(new ElementTable(ElementTable::Style::Values)),
      m_hex(new ElementTable(ElementTable::Style::Hex)),
      m_plot(new ValuePlot),
      m_histogram(new ValuePlot),
      m_image(new HeatMap),
      m_history(new HistoryTable),
      m_index(new QLineEdit),
      m_facts(new ElidedLabel),
      m_status(new ElidedLabel("dim")) {
    for (const auto& [title, page] :
         std::initializer_list<std::pair<const char*, QWidget*>>{{"Table", withBar(m_table)},
                                                                 {"Hex", withBar(m_hex)},
                                                                 {"Plot", m_plot},
                                                                 {"Histogram", m_histogram},
                                                                 {"Image", m_image},
                                                                 {"History", m_history}}) {
        m_tabs->addTab(title);
        m_pages->addWidget(page);
    }
    m_table->setObjectName("elements");
    m_hex->setObjectName("hex");
    m_plot->setObjectName("plot");
    m_histogram->setObjectName("valueCounts");
    m_facts->setObjectName("facts");
    m_status->setObjectName("status");
    for (QLabel* label : {m_facts, m_status}) label->setContentsMargins(8, 2, 8, 2);
    content()->addWidget(m_controls);
    content()->addLayout(makeTools());
    content()->addWidget(m_pages, 1);
    content()->addWidget(m_status);
    content()->addWidget(m_facts);

    for (const auto signal : {&TraceContext::traceChanged, &TraceContext::selectionGrew})
        connect(&context, signal, this, [this] {
            m_isCurrent = m_isCurrent && m_opened && m_context.selection().launch;
            refresh();
        });
    connect(&context, &TraceContext::selectionChanged, this, [this] {
        m_isCurrent = false;
        refresh();
    });
    connect(m_controls, &BufferControls::changed, this, &BufferView::showBuffer);
    connect(m_tabs, &QTabBar::currentChanged, this, &BufferView::fillPage);
    connect(m_plot, &ValuePlot::rangeWanted, this, &BufferView::plot);
    connect(m_plot, &ValuePlot::elementClicked, this, &BufferView::goTo);
    connect(m_image, &HeatMap::elementClicked, this, &BufferView::goTo);
    connect(m_history, &HistoryTable::changeClicked, this, [this](const BufferChange& change) {
        if (change.launch) return showPlace({*change.launch, change.buffer});
        m_context.selectEvent(m_opened->trace, change.call.value(), TraceContext::Reveal::Yes);
    });
    connect(m_launchJob, &BackgroundJob::failed, this, [this](const QString& message) {
        m_wanted.reset();
        takeLaunch(nullptr);
        showMessage("This launch has no memory to show", message);
    });
    const auto complain = [this](const QString& message) { say(message, "error"); };
    for (const BackgroundJob* job : {m_summaryJob, m_pageJob, m_searchJob, m_exportJob})
        connect(job, &BackgroundJob::failed, this, complain);
    for (const ElementTable* table : {m_table, m_hex}) connect(table, &ElementTable::failed, this, complain);
    refresh();
}

QLayout* BufferView::makeTools() {
    auto* row = new QHBoxLayout;
    row->setContentsMargins(0, 0, 4, 2);
    row->setSpacing(4);
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    setRole(m_tabs, "compact");
    row->addWidget(m_tabs, 1);
    m_index->setObjectName("index");
    m_index->setPlaceholderText("Go to");
    m_index->setToolTip("An index, or one for each dimension, with commas");
    m_index->setMaximumWidth(fontMetrics().averageCharWidth() * 13);
    connect(m_index, &QLineEdit::returnPressed, this, &BufferView::goToTyped);
    row->addWidget(m_index);
    const auto addButton = [&](const char* name, const QString& title, const std::function<void()>& action) {
        auto* button = new QPushButton(title);
        button->setObjectName(name);
        connect(button, &QPushButton::clicked, this, action);
        row->addWidget(button);
    };
    addButton("nextNan", "Next NaN", [this] { findNext(false); });
    addButton("nextChange", "Next change", [this] { findNext(true); });
    addButton("whoWrote", "Who wrote this?", [this] { askWhoWrote(); });
    addButton("export", "Export…", [this] { askWhereToExport(); });
    return row;
}

void BufferView::showEvent(QShowEvent*) {
    // It has its place among the tabs only after this.
    QMetaObject::invokeMethod(this, &BufferView::refresh, Qt::QueuedConnection);
}

void BufferView::refresh() {
    const std::optional<std::uint64_t> number = m_context.selection().launch;
    // A copy that was clicked in the history leaves its buffer on show.
    if (!number && m_context.selection().event && m_opened && m_tabs->currentIndex() == History) return;
    if (!number) {
        m_launchJob->cancel();
        takeLaunch(nullptr);
        return showMessage("No kernel is selected",
                           "Click a dumped kernel, and then one of its pointers in Arguments.");
    }
    if (m_isCurrent || !isInSight(*this)) return;
    m_isCurrent = true;
    showWaiting("Reading the launch…");
    m_launchJob->start([this, trace = m_context.trace(), number = *number](const std::stop_token&) {
        auto opened = std::make_shared<const Opened>(
            trace, DumpedLaunch(*trace, number, ArgumentReader(*trace), NamedTypes(trace->info(), {})));
        if (opened->launch.buffers.empty()) throw Error("None of its arguments points to any.");
        return [this, opened] { takeLaunch(opened); };
    });
}

void BufferView::takeLaunch(std::shared_ptr<const Opened> opened) {
    m_opened = std::move(opened);
    if (m_opened) {
        m_controls->setLaunch(m_opened->launch);
        showContent();
    }
    showWanted();
}

void BufferView::showPlace(Place place) {
    m_wanted = std::move(place);
    if (m_context.selection().launch != m_wanted->launch) return m_context.selectLaunch(m_wanted->launch);
    m_isCurrent && m_opened && !m_launchJob->isBusy() ? showWanted() : refresh();
}

void BufferView::showWanted() {
    if (!m_opened || !m_wanted || m_wanted->launch != m_opened->launch.number) return showBuffer();
    const Place place = std::exchange(m_wanted, std::nullopt).value();
    const std::vector<LaunchBuffer>& buffers = m_opened->launch.buffers;
    const auto found = std::ranges::find_if(buffers, [&](const LaunchBuffer& it) {
        return place.name.empty() ? it.argument && it.argumentOffset == place.argumentOffset
                                  : it.name == place.name;
    });
    if (found != buffers.end()) m_controls->choose(static_cast<std::size_t>(found - buffers.begin()));
    if (place.index) m_controls->clearLayout();
    showBuffer();
    if (found == buffers.end()) return say("The dump does not hold that memory.", "warning");
    if (!place.index || !m_shown) return;
    goTo(static_cast<std::uint64_t>(std::max<std::int64_t>(*place.index, 0)));
    if (*place.index < 0 || std::cmp_greater_equal(*place.index, m_shown->data.count()))
        say(QString("Element %1 lies outside the buffer; this is the nearest.").arg(*place.index), "warning");
}

void BufferView::choose(const QString& word) {
    if (!m_opened) throw Error(message().section('\n', 1).toStdString());
    for (int page = 0; page < m_tabs->count(); ++page) {
        if (m_tabs->tabText(page).toLower() == word) return m_tabs->setCurrentIndex(page);
    }
    if (const qsizetype moment = QStringList{"before", "after", "change"}.indexOf(word); moment >= 0) {
        m_controls->chooseMoment(static_cast<Moment>(moment));
    } else {
        m_controls->choose(static_cast<std::size_t>(&m_opened->launch.buffer(word.toStdString()) -
                                                    m_opened->launch.buffers.data()));
    }
    showBuffer();
}

void BufferView::showBuffer() {
    for (BackgroundJob* job : {m_summaryJob, m_pageJob, m_searchJob}) job->cancel();
    m_shown.reset();
    m_summary.reset();
    m_facts->clear();
    say({});
    std::optional<ShownBuffer> bytes;
    try {
        if (m_opened) {
            const LaunchBuffer& buffer = m_opened->launch.buffers.at(m_controls->buffer());
            const LayoutChoice layout = m_controls->layoutChoice();
            const BufferData array(m_opened->launch, buffer, layout);
            m_shown = {m_opened->trace, array, m_controls->valuesOf(array.type())};
            bytes = {m_opened->trace,
                     BufferData(m_opened->launch, buffer, {ElementType{}, layout.offset}),
                     {m_shown->choice.moment}};
        }
    } catch (const Error& error) {
        say(displayText(error.what()), "error");
    }
    m_table->setBuffer(m_shown);
    m_hex->setBuffer(bytes);
    fillPage();
    if (!m_shown) return;
    m_facts->setText(
        displayText(formatCount(m_shown->data.count()) + " × " + m_shown->data.type().name + " · reading…"));
    m_summaryJob->start([this, shown = *m_shown](const std::stop_token& stop) {
        return [this, summary = summariseValues(shown.data, shown.choice, stoppedBy(stop)),
                changes = shown.data.countChanges(stoppedBy(stop))] { showSummary(summary, changes); };
    });
}

void BufferView::showSummary(const ValueSummary& summary, std::uint64_t changes) {
    m_summary = summary;
    const BufferData& array = m_shown.value().data;
    QStringList facts{displayText(formatCount(array.count()) + " × " + array.type().name)};
    if (const std::optional<double> mean = summary.mean())
        facts << QString("min %1").arg(summary.least) << QString("max %1").arg(summary.greatest)
              << QString("mean %1").arg(*mean);
    if (summary.nans > 0) facts << displayText(formatCount(summary.nans, "NaN"));
    if (summary.infinities > 0)
        facts << displayText(formatCount(summary.infinities, "infinity", "infinities"));
    facts << (array.hasOutput() ? displayText(formatCount(changes)) + " changed"
                                : "the launch never finished");
    m_facts->setText(facts.join(" · "));
    if (m_tabs->currentIndex() == Histogram) fillPage();
}

void BufferView::fillPage() {
    const int page = m_tabs->currentIndex();
    m_pages->setCurrentIndex(page);
    m_pageJob->cancel();
    for (ValuePlot* shown : {m_plot, m_histogram}) shown->clear();
    m_image->setGrid({}, 0);
    m_history->setChanges({}, 0, 0);
    if (!m_shown) return;
    const ShownBuffer& shown = *m_shown;
    if (page == Plot) {
        plot(0, shown.data.count());
    } else if (page == Histogram && m_summary) {
        m_pageJob->start([this, shown, summary = *m_summary](const std::stop_token& stop) {
            return [this, summary,
                    counts = countValues(shown.data, shown.choice, summary, kHistogramBins,
                                         stoppedBy(stop))] { m_histogram->setCounts(counts, summary); };
        });
    } else if (page == Image) {
        m_pageJob->start([this, shown](const std::stop_token& stop) {
            const bool inColor =
                shown.data.type().uniformScalar() && shown.data.type().components.size() <= 4;
            return [this, count = shown.data.count(),
                    grid = gridValues(shown.data, shown.choice, inColor, kImageCells, stoppedBy(stop))] {
                m_image->setGrid(grid, count);
            };
        });
    } else if (page == History) {
        m_pageJob->start([this, opened = m_opened,
                          buffer = m_controls->buffer()](const std::stop_token& stop) {
            return [this, opened, changes = historyOf(opened->launch, opened->launch.buffers[buffer], stop)] {
                m_history->setChanges(changes, opened->trace->span().begin, opened->launch.number);
            };
        });
    }
}

void BufferView::plot(std::uint64_t first, std::uint64_t end) {
    if (!m_shown) return;
    m_pageJob->start([this, shown = *m_shown, first, end](const std::stop_token& stop) {
        return [this, count = shown.data.count(),
                bins = binValues(shown.data, shown.choice, first, end, kPlotBins, stoppedBy(stop))] {
            m_plot->setBins(bins, count);
        };
    });
}

void BufferView::goTo(std::uint64_t index) {
    if (!m_shown) return;
    if (m_tabs->currentIndex() != Hex) m_tabs->setCurrentIndex(Table);
    m_table->goTo(index);
    m_hex->goTo(m_shown->data.offsetOf(index) - m_shown->data.offsetOf(0));
    say({});
}

void BufferView::goToTyped() {
    if (!m_shown) return;
    static const QRegularExpression kSeparators(R"([\s,\[\]]+)");
    const QStringList words = m_index->text().split(kSeparators, Qt::SkipEmptyParts);
    const std::vector<std::uint64_t> shape =
        words.size() == 1 ? std::vector{m_shown->data.count()} : m_shown->data.shape();
    bool isValid = std::cmp_equal(words.size(), shape.size());
    std::uint64_t index = 0;
    for (qsizetype i = 0; isValid && i < words.size(); ++i) {
        const std::uint64_t place = words[i].toULongLong(&isValid, words[i].startsWith("0x") ? 16 : 10);
        isValid = isValid && place < shape[i];
        index = index * shape[i] + place;
    }
    isValid ? goTo(index) : say(QString("'%1' is no element of this buffer.").arg(m_index->text()), "error");
}

void BufferView::findNext(bool isChange) {
    if (!m_shown) return;
    say("Searching…");
    const std::optional<std::uint64_t> current = m_table->currentElement();
    m_searchJob->start(
        [this, shown = *m_shown, from = current ? *current + 1 : 0, isChange](const std::stop_token& stop) {
            const auto search = [&](std::uint64_t first) {
                return isChange ? shown.data.nextChange(first, stoppedBy(stop))
                                : shown.data.nextNonFinite(shown.choice.moment, first, stoppedBy(stop));
            };
            std::optional<std::uint64_t> found = search(from);
            const bool wraps = !found && from > 0;
            if (wraps) found = search(0);
            return [this, found, wraps, isChange] {
                if (!found)
                    return say(isChange ? "The launch changed none of these elements."
                                        : "It holds no NaN and no infinity.");
                goTo(*found);
                if (wraps) say("The search went on from the start.");
            };
        });
}

void BufferView::askWhoWrote() {
    const bool isHex = m_tabs->currentIndex() == Hex;
    const std::optional<std::uint64_t> element = (isHex ? m_hex : m_table)->currentElement();
    if (!m_shown || !element) return say("Select an element in the table first.", "warning");
    const BufferData& array = m_shown->data;
    emit writerWanted(m_opened->launch.number, m_opened->launch.buffers.at(m_controls->buffer()).range.region,
                      isHex ? array.offsetOf(0) + *element : array.offsetOf(*element),
                      isHex ? 1 : array.type().size);
}

void BufferView::askWhereToExport() {
    auto* dialog = new QFileDialog(window(), "Export the buffer", {},
                                   "NumPy array (*.npy);;CSV (*.csv);;Raw bytes (*.bin)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("npy");
    connect(dialog, &QFileDialog::filterSelected, dialog,
            [dialog](const QString& filter) { dialog->setDefaultSuffix(filter.right(4).left(3)); });
    connect(dialog, &QFileDialog::fileSelected, this, &BufferView::exportTo);
    dialog->open();
}

void BufferView::exportTo(const QString& path) {
    if (!m_shown) return;
    say("Exporting…");
    m_exportJob->enqueue([this, shown = *m_shown, path](const std::stop_token& stop) {
        exportBuffer(shown.data, shown.choice.moment, path.toStdString(), stoppedBy(stop));
        return [this, path] { say("Wrote " + path + '.'); };
    });
}

void BufferView::say(const QString& sentence, const char* role) {
    m_status->setText(sentence);
    m_status->setVisible(!sentence.isEmpty());
    setRole(m_status, role);
}

}  // namespace lanescope

#include "moc_buffer_view.cpp"
