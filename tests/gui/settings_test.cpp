// Settings that a release stored must keep their meaning.

#include <QApplication>
#include <QDockWidget>
#include <QPalette>

#include "tests/gui/window_test.h"
#include "tests/support/paths.h"
#include "widgets/capture/capture_request.h"

namespace lanescope::test {
namespace {

using Settings = WindowTest;

TEST_F(Settings, OfTheFirstReleaseAreReadWhole) {
    m_window.reset();
    const QSettings released(sourcePath("tests/fixtures/settings-1.conf").c_str(), QSettings::IniFormat);
    for (const QString& key : released.allKeys()) m_settings.setValue(key, released.value(key));
    reopenWindow();

    EXPECT_GT(QApplication::palette().window().color().lightness(), 200);
    const CaptureRequest request = CaptureRequest::load(m_settings);
    EXPECT_EQ(request.program, "./saxpy");
    EXPECT_EQ(request.arguments, "1024 'two words'");
    EXPECT_EQ(request.folder, "~/kernels");
    EXPECT_EQ(request.environment, "A=1\nB=2");
    EXPECT_EQ(request.gpu, CaptureRequest::Gpu::Emulated);
    EXPECT_EQ(request.start, CaptureRequest::Start::AtOnce);
    EXPECT_EQ(request.dump, CaptureRequest::Dump::Matching);
    EXPECT_EQ(request.dumpPattern, "sax");
    EXPECT_EQ(request.dumpLaunches, "0-9");
    EXPECT_EQ(request.output, "run.lsc");
    EXPECT_EQ(m_window->findChildren<QWidget*>("recentFile").size(), 2);

    openFile(sourcePath("tests/fixtures/format-1.lsc"));
    EXPECT_TRUE(child<QDockWidget>("arguments").isVisible());
    EXPECT_FALSE(child<QDockWidget>("lanes").isVisible());
    for (const char* name : {"events", "statistics"})
        EXPECT_TRUE(isInSight(child<QDockWidget>(name))) << name;
    for (const char* name : {"capture", "allocations", "programs"})
        EXPECT_TRUE(isInSight(dock(name))) << name;
}

}  // namespace
}  // namespace lanescope::test
