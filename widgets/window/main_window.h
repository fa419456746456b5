#pragma once

#include <QMainWindow>
#include <filesystem>
#include <functional>

class QLabel;
class QProgressBar;
class QSettings;
class QStackedWidget;

namespace lanescope {

class CaptureLoader;
class CaptureRun;
class ErrorBanner;
class ExportBar;
class OutputView;
class RecordingControls;
class StartPage;
class Trace;
class TraceContext;
class WarningBanner;
class Workspace;
struct CaptureRequest;

/// What the window needs from the installation around it.
struct WindowSetup {
    /// The `lanescope` program, which does the recording.
    QString commandLine;
    QString examplesFolder;
    /// Called in the background before a file is opened, to complete it if its collector died. If it throws
    /// Error, the window says so and opens the file as it is.
    std::function<void(const std::filesystem::path&)> recover;
    /// Where bookmarks are kept. If it is empty, none is.
    QString bookmarksFolder;
};

/// Shows the start page, the output of a recording that has no capture, a file that is being opened, or the
/// workspace.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// `settings` must outlive the window.
    MainWindow(WindowSetup setup, QSettings& settings);
    ~MainWindow() override;

    /// A file that a recording is still writing is followed as it grows.
    void openFile(const QString& path);
    /// Files and folders of any format, as one timeline. Only a single file is followed.
    void openFiles(const QStringList& paths);
    /// Follows none.
    void openFilesOnce(const QStringList& paths);
    void record(const CaptureRequest& request);

    TraceContext& context() const { return *m_context; }
    Workspace& workspace() const { return *m_workspace; }
    WarningBanner& warnings() const { return *m_warnings; }

    bool isRecording() const;
    /// Shows it as it was left. The first time, it fills a small screen.
    void present();

    /// Whether a recording, or the work of any view, is under way.
    bool isBusy() const;

signals:
    /// The sentence is also shown in the window.
    void failed(const QString& sentence);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeOpeningPage();
    void showOpening(const QStringList& paths);
    void makeFileMenu();
    void makeViewMenu();
    void makeWindowMenu();
    void makeLanesMenu();
    void makeToolsMenu();
    void makeHelpMenu();
    void makeMenus();
    void connectParts();
    void showPage(QWidget* page);
    /// The workspace if a capture is open, or else the start page.
    void showRestingPage();
    void showRecording(const QString& output);
    void showFinished(const QString& path, const Trace& trace);
    void showWorkspace(const QString& path);
    void closeCapture();
    void askForFile();
    void askForFolder();
    QString lastFolder() const;
    void askForCapture();
    void askForReport();
    void showBandwidthTest();
    void recordExample(const QString& program);
    void setRecentFiles(const QStringList& paths);

    WindowSetup m_setup;
    QSettings& m_settings;
    TraceContext* m_context;
    CaptureRun* m_run;
    CaptureLoader* m_loader;
    ErrorBanner* m_error;
    WarningBanner* m_warnings;
    ExportBar* m_export;
    QStackedWidget* m_pages;
    StartPage* m_startPage;
    OutputView* m_recordingPage;
    QLabel* m_openingLabel;
    QProgressBar* m_openingProgress;
    QWidget* m_openingPage;
    Workspace* m_workspace;
    RecordingControls* m_controls;
    /// Those of the trace in the workspace.
    QStringList m_openPaths;
    /// Made when it is first asked for. It needs no trace, and so lies beside the workspace.
    QDockWidget* m_bandwidthDock = nullptr;
    QMenu* m_recentMenu = nullptr;
    QToolBar* m_toolBar = nullptr;
    /// These need no capture: a live session has docks too.
    QList<QAction*> m_dockActions;
    /// Actions that need the workspace, and those that must wait for a recording to end.
    QList<QAction*> m_workspaceActions;
    QList<QAction*> m_idleActions;
    /// Whether the capture that is being loaded is that of the last run, to which the program's output
    /// belongs.
    bool m_loadsOwnCapture = false;
    bool m_closeAfterRecording = false;
};

/// Call it before making a window, whose parts take their sizes from the theme's font.
void applyStoredTheme(const QSettings& settings);

}  // namespace lanescope
