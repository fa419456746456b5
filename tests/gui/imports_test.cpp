// Other tools' traces in the window, and exports from it.

#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QDropEvent>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QMimeData>
#include <QPushButton>
#include <QToolButton>

#include "core/analysis/summary.h"
#include "core/import/open_files.h"
#include "tests/gui/window_test.h"
#include "tests/support/paths.h"
#include "widgets/common/trace_context.h"
#include "widgets/events/event_table.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Imports : public WindowTest {
protected:
    static std::filesystem::path fixture(const std::string& name) {
        return sourcePath("tests/fixtures/traces/" + name);
    }
    const Trace& trace() const { return *m_window->context().trace(); }

    EventId eventNamed(std::string_view name) const {
        std::optional<EventId> found;
        for (std::uint32_t track = 0; track < trace().tracks().size(); ++track) {
            trace().forEachEvent(TrackId{track}, {}, [&](const PlacedEvent& event) {
                if (!found && trace().text(event.name) == name) found = event.id;
            });
        }
        return found.value();
    }

    void drop(const std::vector<std::filesystem::path>& files) {
        QList<QUrl> urls;
        for (const std::filesystem::path& file : files) urls << QUrl::fromLocalFile(file.c_str());
        QMimeData data;
        data.setUrls(urls);
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent release({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(m_window.get(), &enter);
        QApplication::sendEvent(m_window.get(), &release);
        settle();
    }

    void exportAs(const QString& title, const std::filesystem::path& path, int format) {
        action(title).trigger();
        auto& dialog = child<QFileDialog>();
        auto& formats = child<QComboBox>(dialog, "fileTypeCombo");
        for (int i = 0; i < format; ++i) press(formats, Qt::Key_Down);
        chooseFile(path);
    }
};

TEST_F(Imports, AKernelNamesItsOperatorAndThatItsWorkAndGradient) {
    openFile(fixture("pytorch.json"));
    timeline().fitAll();
    settle();
    click(*timeline().viewport(), pointOf(eventNamed("gemm")));
    EXPECT_EQ(argument({"Issued within", "operator"}), "aten::mm");
    EXPECT_EQ(argument({"Fields", "occupancy"}), "0.25");
    click(*timeline().viewport(), pointOf(eventNamed("aten::mm")));
    EXPECT_EQ(argument({"Device work", "kernel"}), "gemm");
    EXPECT_EQ(argument({"Flows", "Leads to"}), "MmBackward0");
}

TEST_F(Imports, ACounterIsFilledWhileItsValueHolds) {
    openFile(fixture("pytorch.json"));
    timeline().fitAll();
    m_window->context().selectEvent(m_window->context().trace(), eventNamed("GPU 0 memory allocated"),
                                    TraceContext::Reveal::Yes);
    settle();
    EXPECT_EQ(argument({"Event", "Value"}), "512 B");
    const TimelineScene& scene = timeline().scene();
    const int y = pointOf(eventNamed("GPU 0 memory allocated")).y();
    const QPoint held(scene.xOf(trace().span().begin + 400'000), y);
    const QPoint freed(scene.xOf(trace().span().begin + 850'000), y);
    EXPECT_THAT(describePlace(scene, trace(), held).toStdString(), HasSubstr("512 B"));
    EXPECT_THAT(describePlace(scene, trace(), freed).toStdString(), HasSubstr("\n0 B"));
    const QImage picture = timeline().viewport()->grab().toImage();
    EXPECT_GT(picture.pixelColor(held).lightness(), picture.pixelColor(freed).lightness() + 10);
}

TEST_F(Imports, DroppedFilesAreOneTimelineAndOneRecentEntry) {
    drop({fixture("90_kernel_trace.csv"), fixture("90_hip_api_trace.csv"), fixture("blur.atp")});
    EXPECT_EQ(summarize(trace()).kernels, 5);
    EXPECT_EQ(m_window->windowTitle().toStdString(), "90_kernel_trace.csv and 2 more – Lanescope");
    reopenWindow();
    click(child<QAbstractButton>("recentFile"));
    EXPECT_EQ(summarize(trace()).kernels, 5);
}

TEST_F(Imports, HardwareCountersAreColumnsThatSort) {
    openFile(fixture("90_counter_collection.csv"));
    auto& table = child<QTableView>(dock("events"));
    constexpr int kWaves = EventPageModel::ColumnCount;
    EXPECT_EQ(table.model()->headerData(kWaves, Qt::Horizontal).toString(), "SQ_WAVES");
    EXPECT_THAT(column(table, kWaves), ElementsAre("16", "2"));
    QHeaderView& header = *table.horizontalHeader();
    click(*header.viewport(), {header.sectionViewportPosition(kWaves) + 20, 8});
    EXPECT_THAT(column(table, kWaves + 1), ElementsAre("87.25", "12.5"));
    openFile(fixture("pytorch.json"));
    EXPECT_EQ(header.count(), EventPageModel::ColumnCount);
    EXPECT_EQ(header.visualIndex(EventPageModel::Kind), EventPageModel::Kind);
}

TEST_F(Imports, AQueryCanBeCancelled) {
    openFile(fixture("pytorch.json"));
    QWidget& events = dock("events");
    const std::vector<std::string> before = column(child<QTableView>(events), EventPageModel::Name);
    auto& cancel = child<QToolButton>(events, "cancelQuery");
    EXPECT_FALSE(cancel.isVisible());
    // Its result cannot arrive before the window handles events again.
    child<QLineEdit>(events).setText("gemm");
    ASSERT_TRUE(cancel.isVisible());
    cancel.click();
    settle();
    EXPECT_EQ(column(child<QTableView>(events), EventPageModel::Name), before);
    EXPECT_EQ(child<QLineEdit>(events).text(), "");
    EXPECT_FALSE(cancel.isVisible());
}

TEST_F(Imports, TheFileMenuExportsTheWholeOrTheRange) {
    const std::filesystem::path source = m_scratch / "source.json";
    std::filesystem::copy(fixture("pytorch.json"), source);
    openFile(source);
    const auto kernelsIn = [](const std::filesystem::path& path) {
        return summarize(*openFiles({&path, 1})).kernels;
    };
    exportAs("&Export…", m_scratch / "whole", 2);
    EXPECT_EQ(kernelsIn(m_scratch / "whole.pftrace"), 2);
    EXPECT_EQ(child<QPushButton>(child<QWidget>("exportBar")).text(), "Dismiss");

    const QString ofRange = "Export the &selected range…";
    EXPECT_FALSE(action(ofRange).isEnabled());
    m_window->context().setRange(TimeRange{trace().span().begin + 210'000, trace().span().end});
    exportAs(ofRange, m_scratch / "part.csv", 0);
    EXPECT_EQ(kernelsIn(m_scratch / "part.csv"), 1);
    exportAs(ofRange, source, 0);
    EXPECT_THAT(errorText(), HasSubstr("one of the open files"));
    EXPECT_EQ(kernelsIn(source), 2);
}

}  // namespace
}  // namespace lanescope::test
