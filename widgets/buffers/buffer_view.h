#pragma once

#include "widgets/buffers/shown_buffer.h"
#include "widgets/common/panel.h"

class QLineEdit;
class QTabBar;

namespace lanescope {

class BackgroundJob;
class BufferControls;
class ElementTable;
class HeatMap;
class HistoryTable;
class TraceContext;
class ValuePlot;

/// The memory of the selected launch. It reads nothing while it is out of sight.
class BufferView : public Panel {
    Q_OBJECT

public:
    enum Page { Table, Hex, Plot, Histogram, Image, History };

    /// One of a launch's buffers: by its name, or else by its pointer's place among the arguments.
    struct Place {
        std::uint64_t launch = 0;
        std::string name;
        std::uint32_t argumentOffset = 0;
        /// An element of the buffer's own type.
        std::optional<std::int64_t> index;
    };

    explicit BufferView(TraceContext& context);

    /// It selects the launch too.
    void showPlace(Place place);
    /// By a page's title, a buffer's name or a moment. Throws Error if it is none of them.
    void choose(const QString& word);
    void exportTo(const QString& path);
    /// Call it when the dock comes into sight.
    void refresh();

signals:
    /// For bytes of one of the launch's regions.
    void writerWanted(std::uint64_t launch, std::size_t region, std::uint64_t offset, std::uint64_t size);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Opened;

    QLayout* makeTools();
    void takeLaunch(std::shared_ptr<const Opened> opened);
    void showWanted();
    void showBuffer();
    void showSummary(const ValueSummary& summary, std::uint64_t changes);
    void fillPage();
    void plot(std::uint64_t first, std::uint64_t end);
    void goTo(std::uint64_t index);
    void goToTyped();
    void findNext(bool isChange);
    void askWhoWrote();
    void askWhereToExport();
    void say(const QString& sentence, const char* role = "dim");

    TraceContext& m_context;
    BackgroundJob* m_launchJob;
    BackgroundJob* m_summaryJob;
    BackgroundJob* m_pageJob;
    BackgroundJob* m_searchJob;
    BackgroundJob* m_exportJob;
    BufferControls* m_controls;
    QTabBar* m_tabs;
    QStackedWidget* m_pages;
    ElementTable* m_table;
    ElementTable* m_hex;
    ValuePlot* m_plot;
    ValuePlot* m_histogram;
    HeatMap* m_image;
    HistoryTable* m_history;
    QLineEdit* m_index;
    QLabel* m_facts;
    QLabel* m_status;

    bool m_isCurrent = false;
    std::shared_ptr<const Opened> m_opened;
    std::optional<ShownBuffer> m_shown;
    std::optional<ValueSummary> m_summary;
    std::optional<Place> m_wanted;
};

}  // namespace lanescope
