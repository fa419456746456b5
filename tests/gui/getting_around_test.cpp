// Layouts, menus and the command palette.

#include <QAbstractButton>
#include <QApplication>
#include <QDockWidget>
#include <QLineEdit>
#include <QMenuBar>
#include <QToolButton>
#include <QTreeWidget>
#include <set>

#include <QTabBar>
#include "tests/gui/window_test.h"
#include "tests/support/paths.h"
#include "widgets/common/theme.h"
#include "widgets/timeline/timeline_view.h"
#include "widgets/window/workspace.h"

namespace lanescope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;
using testing::UnorderedElementsAre;

class GettingAround : public WindowTest {
protected:
    void open() { openFile(sourcePath("tests/fixtures/format-1.lsc")); }

    std::vector<std::string> docksInSight() const {
        std::vector<std::string> names;
        for (const QDockWidget* each : m_window->workspace().findChildren<QDockWidget*>()) {
            if (isInSight(*each)) names.push_back(each->objectName().toStdString());
        }
        return names;
    }

    void clickLayout(const QString& title) {
        const QList<QToolButton*> buttons = m_window->findChildren<QToolButton*>();
        click(**std::ranges::find(buttons, title, &QToolButton::text));
    }

    QWidget& palette() const { return child<QWidget>("commandPalette"); }
    QLineEdit& paletteSearch() const { return child<QLineEdit>(palette()); }

    std::vector<std::string> search(const QString& words) {
        press(*m_window, Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
        type(paletteSearch(), words);
        return column(child<QTreeWidget>(palette()), 0);
    }
};

TEST_F(GettingAround, EachLayoutShowsItsDocksAndFitsASmallScreen) {
    open();
    const std::initializer_list<std::pair<const char*, std::vector<std::string>>> layouts{
        {"Profile", {"findings", "statistics", "analysis"}},
        {"Inspect", {"arguments", "events", "buffer"}},
        {"Debug", {"console", "lanes"}},
        {"Timeline", {"arguments"}},
        {"All", {"findings", "statistics", "events"}}};
    for (const auto& [title, docks] : layouts) {
        clickLayout(title);
        EXPECT_THAT(docksInSight(), testing::UnorderedElementsAreArray(docks)) << title;
        EXPECT_EQ(m_window->size(), QSize(1366, 768)) << title;
        EXPECT_GT(timeline().height(), 100) << title;
        QRegion covered;
        for (const QWidget* part : m_window->workspace().findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
            if (!isInSight(*part) ||
                !(qobject_cast<const QTabBar*>(part) || qobject_cast<const QDockWidget*>(part)))
                continue;
            EXPECT_FALSE(covered.intersects(part->geometry())) << title;
            covered += part->geometry();
        }
    }
}

TEST_F(GettingAround, ALayoutKeepsItsChangesUntilItIsReset) {
    open();
    press(*m_window, Qt::Key_2, Qt::AltModifier);
    EXPECT_TRUE(child<QDockWidget>("lanes").isHidden());
    child<QDockWidget>("analysis").close();
    clickLayout("All");
    EXPECT_FALSE(child<QDockWidget>("analysis").isHidden());
    EXPECT_FALSE(child<QDockWidget>("lanes").isHidden());
    clickLayout("Profile");
    EXPECT_TRUE(child<QDockWidget>("analysis").isHidden());

    reopenWindow();
    open();
    EXPECT_TRUE(action("&Profile layout").isChecked());
    EXPECT_THAT(docksInSight(), Not(Contains("analysis")));
    press(*m_window, Qt::Key_0, Qt::AltModifier);
    EXPECT_THAT(docksInSight(), UnorderedElementsAre("findings", "statistics", "analysis"));
}

TEST_F(GettingAround, ADockThatALayoutLacksComesAsATabWhenItIsWanted) {
    open();
    clickLayout("Debug");
    clickLayout("Profile");
    clickLayout("Debug");
    press(*m_window, Qt::Key_F, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_THAT(docksInSight(), UnorderedElementsAre("console", "events"));
}

TEST_F(GettingAround, TheTimelineLayoutGivesUpHeightOnlyForADockThatIsWanted) {
    open();
    clickLayout("Timeline");
    EXPECT_GT(timeline().height(), 600);
    press(*m_window, Qt::Key_F, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_THAT(docksInSight(), UnorderedElementsAre("arguments", "events"));
    EXPECT_GT(child<QDockWidget>("events").height(), 200);
}

TEST_F(GettingAround, OnlyAFirstStartFillsASmallScreen) {
    QSettings fresh((m_scratch / "fresh.conf").c_str(), QSettings::IniFormat);
    MainWindow first(m_setup, fresh);
    first.present();
    EXPECT_TRUE(first.isMaximized());
    first.showNormal();
    first.close();
    MainWindow second(m_setup, fresh);
    second.present();
    EXPECT_FALSE(second.isMaximized());
}

TEST_F(GettingAround, ThePaletteRunsACommandByItsWords) {
    open();
    EXPECT_THAT(search("theme"), ElementsAre("Light theme"));
    press(paletteSearch(), Qt::Key_Return);
    EXPECT_EQ(theme().kind, ThemeKind::Light);
    EXPECT_FALSE(palette().isVisible());

    EXPECT_THAT(search("go lane"), ElementsAre("Go to Lanes", "Go to Lane console"));
    press(paletteSearch(), Qt::Key_Down);
    press(paletteSearch(), Qt::Key_Return);
    EXPECT_THAT(docksInSight(), Contains("console"));

    search("debug layout");
    clickCell(child<QTreeWidget>(palette()), 0, 0);
    EXPECT_THAT(docksInSight(), Contains("lanes"));
}

TEST_F(GettingAround, ThePaletteOffersOnlyWhatCanBeDoneAndHandsTheKeyboardBack) {
    EXPECT_THAT(search("export"), ElementsAre(testing::StartsWith("No command")));
    press(paletteSearch(), Qt::Key_Return);
    EXPECT_TRUE(palette().isVisible());
    press(paletteSearch(), Qt::Key_Escape);
    open();
    EXPECT_THAT(search("export"), ElementsAre("Export…"));
    press(paletteSearch(), Qt::Key_Escape);
    EXPECT_FALSE(palette().isVisible());
    EXPECT_TRUE(timeline().hasFocus());
}

TEST_F(GettingAround, NoTwoCommandsShareAKey) {
    std::set<QKeySequence> shortcuts;
    const std::function<void(const QList<QAction*>&)> check = [&](const QList<QAction*>& actions) {
        std::set<QKeySequence> mnemonics;
        for (const QAction* each : actions) {
            SCOPED_TRACE(each->text().toStdString());
            if (const QKeySequence letter = QKeySequence::mnemonic(each->text()); !letter.isEmpty()) {
                EXPECT_TRUE(mnemonics.insert(letter).second);
            }
            for (const QKeySequence& keys : each->shortcuts()) EXPECT_TRUE(shortcuts.insert(keys).second);
            if (each->menu()) check(each->menu()->actions());
        }
    };
    check(m_window->menuBar()->actions());
    EXPECT_GT(shortcuts.size(), 40);
}

TEST_F(GettingAround, EachButtonWithoutTextHasAToolTip) {
    int count = 0;
    for (const QToolButton* button : m_window->findChildren<QToolButton*>()) {
        const bool isQtsOwn = button->objectName().startsWith("qt_") ||
                              button->objectName().startsWith("Scroll") ||
                              qobject_cast<QLineEdit*>(button->parent());
        if (isQtsOwn || button->icon().isNull() || button->toolButtonStyle() != Qt::ToolButtonIconOnly)
            continue;
        EXPECT_FALSE(button->toolTip().isEmpty()) << button->objectName().toStdString();
        ++count;
    }
    EXPECT_GT(count, 15);
}

}  // namespace
}  // namespace lanescope::test
