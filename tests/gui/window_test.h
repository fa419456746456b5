#pragma once

// A real window, offscreen, driven as a person would drive it.

#include <gmock/gmock.h>

#include <QAbstractItemView>
#include <QSettings>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/trace/ids.h"
#include "tests/support/scratch_folder.h"
#include "widgets/common/panel.h"
#include "widgets/window/main_window.h"

class QDialog;

namespace lanescope {
class TimelineView;
}

namespace lanescope::test {

/// The model of every table is watched by a QAbstractItemModelTester.
class WindowTest : public testing::Test {
protected:
    WindowTest();

    /// Closes the window, and opens a new one with the same settings.
    void reopenWindow();
    void openFile(const std::filesystem::path& path);

    /// Runs the window until `condition` holds. The limit is there only to end a test that has hung.
    static void waitFor(const std::function<bool()>& condition);
    /// Waits for the work of the views, and for a recording to end.
    void settle();
    /// Only for the views.
    void finishJobs();

    QDialog& openDialog();
    /// For a program that runs in the scratch folder.
    QDialog& fillDialog(const std::string& program, const QString& arguments, const QString& environment);

    /// The window's descendant with this name, or with no name given its first of this type.
    template <typename Type>
    static Type& child(const QObject& parent, const char* name = nullptr) {
        auto* found = parent.findChild<Type*>(name);
        if (!found) throw std::logic_error(std::string("The window has no ") + (name ? name : "such part"));
        return *found;
    }
    template <typename Type>
    Type& child(const char* name = nullptr) const {
        return child<Type>(*m_window, name);
    }
    QAction& action(const QString& title) const { return action(title, *m_window); }
    static QAction& action(const QString& title, const QObject& parent);
    /// Answers the file dialog that is open.
    void chooseFile(const std::filesystem::path& path);
    /// Clicks the dock's tab, if it has one, and gives its view.
    QWidget& dock(const char* name);
    TimelineView& timeline() const;
    /// The middle of an event on the timeline's viewport.
    QPoint pointOf(EventId event) const;

    void click(QWidget& widget, QPoint position = {});
    void clickCell(QAbstractItemView& view, int row, int column);
    void press(QWidget& widget, Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    static void pressWithoutWaiting(QWidget& widget, Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    /// Replaces the text of an editor.
    void type(QWidget& editor, const QString& text);
    void drag(QWidget& widget, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {});
    void turnWheel(QWidget& widget, QPoint position, int notches);

    /// What a dock says when it has nothing to show.
    std::string messageOf(const char* dockName);
    std::string labelText(const char* name) const;
    std::string errorText() const;
    std::string warningText() const;
    /// The value in a dock's tree at a path of names, such as {"Kernel arguments", "n"}.
    std::string detail(const char* dockName, const QStringList& path);
    std::string argument(const QStringList& path) { return detail("arguments", path); }
    static std::vector<std::string> column(const QAbstractItemView& view, int column);

    ScratchFolder m_scratch;
    QSettings m_settings;
    WindowSetup m_setup;
    std::unique_ptr<MainWindow> m_window;
};

}  // namespace lanescope::test
