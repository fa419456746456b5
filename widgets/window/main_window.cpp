#include "widgets/window/main_window.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QDateTime>
#include <QDockWidget>
#include <QFileDialog>
#include <QMenu>
#include <QMimeData>
#include <QProgressBar>
#include <QPushButton>
#include <QScreen>
#include <QSettings>
#include <QStandardPaths>
#include <QToolBar>
#include <QUrl>

#include "widgets/analysis/compare_view.h"
#include "widgets/bandwidth/bandwidth_view.h"
#include "widgets/bookmarks/bookmarks.h"
#include "widgets/capture/capture_dialog.h"
#include "widgets/capture/capture_run.h"
#include "widgets/capture/output_view.h"
#include "widgets/common/background_job.h"
#include "widgets/common/file_set.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/start/start_page.h"
#include "widgets/timeline/timeline_view.h"
#include "widgets/window/capture_loader.h"
#include "widgets/window/dock_layouts.h"
#include "widgets/window/export_bar.h"
#include "widgets/window/notices.h"
#include "widgets/window/recording_controls.h"
#include "widgets/window/workspace.h"

namespace lanescope {
namespace {

constexpr const char* kGeometryKey = "window/geometry";
constexpr const char* kRecentFilesKey = "recentFiles";
constexpr qsizetype kMostRecentFiles = 8;
constexpr QSize kFirstSize(1600, 1000);
constexpr int kProgressSteps = 1000;

QStringList localFiles(const QMimeData& data) {
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) paths << url.toLocalFile();
    }
    return paths;
}

}  // namespace

MainWindow::MainWindow(WindowSetup setup, QSettings& settings)
    : m_setup(std::move(setup)),
      m_settings(settings),
      m_context(new TraceContext(this)),
      m_run(new CaptureRun(m_setup.commandLine, this)),
      m_loader(new CaptureLoader(*m_context, m_setup.recover, this)),
      m_error(new ErrorBanner),
      m_warnings(new WarningBanner(*m_context)),
      m_export(new ExportBar(*m_context)),
      m_pages(new QStackedWidget),
      m_startPage(new StartPage(m_setup.examplesFolder)),
      m_recordingPage(new OutputView(*m_run)),
      m_openingLabel(plainLabel()),
      m_openingProgress(new QProgressBar),
      m_openingPage(makeOpeningPage()),
      m_workspace(new Workspace(*m_context, *m_run, m_setup.bookmarksFolder, m_setup.commandLine)),
      m_controls(new RecordingControls(m_setup.commandLine, *m_run, m_workspace->timeline())) {
    setWindowIcon(themedIcon("lanescope"));
    setAcceptDrops(true);
    m_error->setObjectName("errorBanner");
    m_recordingPage->setObjectName("recordingPage");
    for (QWidget* page :
         std::initializer_list<QWidget*>{m_startPage, m_recordingPage, m_openingPage, m_workspace}) {
        m_pages->addWidget(page);
    }
    setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_error);
    column->addWidget(m_warnings);
    column->addWidget(m_export);
    column->addWidget(m_pages, 1);

    makeMenus();
    connectParts();
    setRecentFiles(m_settings.value(kRecentFilesKey).toStringList());
    m_workspace->layouts().load(m_settings);
    if (!restoreGeometry(m_settings.value(kGeometryKey).toByteArray())) {
        // The frame, whose size is not known yet, needs room too.
        resize(kFirstSize.boundedTo(screen()->availableSize() * 0.9));
    }
    closeCapture();
}

MainWindow::~MainWindow() {
    // These refer to the window, and the views to the context, so they go before the other children.
    delete m_loader;
    delete takeCentralWidget();
}

void MainWindow::present() {
    !m_settings.contains(kGeometryKey) && size() != kFirstSize ? showMaximized() : show();
}

bool MainWindow::isRecording() const {
    return m_run->isRunning();
}

bool MainWindow::isBusy() const {
    return isRecording() || hasBusyJobs(*this);
}

void MainWindow::openFile(const QString& path) {
    showOpening({path});
    m_loader->open(path);
}

void MainWindow::openFiles(const QStringList& paths) {
    paths.size() == 1 ? openFile(paths.first()) : openFilesOnce(paths);
}

void MainWindow::openFilesOnce(const QStringList& paths) {
    showOpening(paths);
    m_loader->openTogether(paths);
}

void MainWindow::showOpening(const QStringList& paths) {
    m_error->hide();
    m_controls->end();
    m_loadsOwnCapture = false;
    m_openingLabel->setText(QString("Opening %1…").arg(describeFiles(paths)));
    m_openingProgress->setRange(0, 0);
    showPage(m_openingPage);
}

void MainWindow::record(const CaptureRequest& request) {
    closeCapture();
    m_loadsOwnCapture = true;
    m_loader->followRun(request.outputPath());
    m_run->start(request);
    if (!m_run->isRunning()) return;
    m_controls->begin(request.outputPath(), 0);
    showPage(m_recordingPage);
}

QWidget* MainWindow::makeOpeningPage() {
    auto* cancel = new QPushButton("Cancel");
    cancel->setObjectName("cancelOpening");
    connect(cancel, &QPushButton::clicked, this, [this] {
        m_loader->cancel();
        showRestingPage();
    });
    m_openingProgress->setFixedSize(360, 8);
    m_openingProgress->setTextVisible(false);
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setSpacing(14);
    column->addStretch();
    for (QWidget* part : std::initializer_list<QWidget*>{m_openingLabel, m_openingProgress, cancel}) {
        column->addWidget(part, 0, Qt::AlignHCenter);
    }
    column->addStretch();
    return page;
}

void MainWindow::connectParts() {
    connect(this, &MainWindow::failed, m_error, &ErrorBanner::showError);
    connect(m_context, &TraceContext::failed, this, &MainWindow::failed);
    connect(m_controls, &RecordingControls::failed, this, &MainWindow::failed);
    connect(m_export, &ExportBar::failed, this, &MainWindow::failed);
    connect(m_loader, &CaptureLoader::complained, m_error, &ErrorBanner::showError);
    connect(m_loader, &CaptureLoader::following, this, &MainWindow::showRecording);
    connect(m_loader, &CaptureLoader::opened, this, &MainWindow::showFinished);
    connect(m_loader, &CaptureLoader::progressed, this, [this](double share) {
        m_openingProgress->setRange(0, kProgressSteps);
        m_openingProgress->setValue(static_cast<int>(share * kProgressSteps));
    });
    connect(m_loader, &CaptureLoader::failed, this, [this](const QString& sentence) {
        if (!m_run->isRunning()) m_controls->end();
        showRestingPage();
        emit failed(sentence);
    });
    connect(m_startPage, &StartPage::captureRequested, this, &MainWindow::askForCapture);
    connect(m_startPage, &StartPage::bandwidthRequested, this, &MainWindow::showBandwidthTest);
    connect(m_startPage, &StartPage::openRequested, this, &MainWindow::askForFile);
    connect(m_startPage, &StartPage::fileChosen, this,
            [this](const QString& entry) { openFiles(splitPaths(entry)); });
    connect(m_startPage, &StartPage::exampleChosen, this, &MainWindow::recordExample);

    // A recording that fails shows the program's output, which may say why.
    connect(m_run, &CaptureRun::failed, this, [this](const QString& sentence) {
        m_loader->cancel();
        const bool hasEvents = m_context->trace() && m_context->trace()->eventCount() > 0;
        if (!hasEvents) m_context->setTrace(nullptr);
        showPage(hasEvents ? static_cast<QWidget*>(m_workspace) : m_recordingPage);
        emit failed(sentence);
    });
    connect(m_run, &CaptureRun::beganPrinting, this, [this] {
        if (m_context->isLive()) m_workspace->offerOutput();
    });
    connect(m_run, &CaptureRun::captured, m_loader, &CaptureLoader::finish);
    connect(m_run, &CaptureRun::ended, this, [this] {
        m_controls->end();
        if (m_closeAfterRecording) close();
    });
}

void MainWindow::showPage(QWidget* page) {
    m_pages->setCurrentWidget(page);
    for (QAction* action : m_workspaceActions) action->setEnabled(page == m_workspace && m_context->trace());
    for (QAction* action : m_dockActions) action->setEnabled(page == m_workspace);
    for (QAction* action : m_idleActions) action->setEnabled(!m_run->isRunning());
    m_toolBar->setVisible(page != m_startPage);
}

void MainWindow::showRestingPage() {
    showPage(m_context->trace() || m_workspace->debugger().isLive() ? static_cast<QWidget*>(m_workspace)
                                                                    : m_startPage);
}

void MainWindow::showWorkspace(const QString& path) {
    if (!m_loadsOwnCapture) m_workspace->output().clear();
    m_openPaths = splitPaths(path);
    m_workspace->bookmarks().load(m_openPaths);
    setWindowTitle(describeFiles(m_openPaths).replace("[*]", "[*][*]") + " – Lanescope");
    const bool wasShown = m_pages->currentWidget() == m_workspace;
    showPage(m_workspace);
    if (!wasShown) m_workspace->timeline().setFocus();
}

void MainWindow::showRecording(const QString& output) {
    showWorkspace(output);
    if (m_loadsOwnCapture) {
        if (m_run->hasPrinted()) m_workspace->offerOutput();
        return;
    }
    const qint64 startedMs = m_context->trace()->info().startedAt / 1'000'000;
    m_controls->begin(output, startedMs == 0 ? 0 : QDateTime::currentMSecsSinceEpoch() - startedMs);
}

void MainWindow::showFinished(const QString& path, const Trace& trace) {
    m_controls->end();
    showWorkspace(path);
    // The output of a program that went wrong is likely to say why.
    const bool wentWell = trace.info().ending == Ending{Ending::Kind::Exit, 0} && trace.eventCount() > 0;
    if (m_loadsOwnCapture) wentWell ? m_workspace->putOutputAway() : m_workspace->showOutput();

    QStringList recent = m_settings.value(kRecentFilesKey).toStringList();
    recent.removeAll(path);
    recent = (QStringList(path) + recent).mid(0, kMostRecentFiles);
    m_settings.setValue(kRecentFilesKey, recent);
    setRecentFiles(recent);
}

void MainWindow::closeCapture() {
    m_loader->cancel();
    m_controls->end();
    m_error->hide();
    m_workspace->debugger().endLive();
    m_context->setTrace(nullptr);
    setWindowTitle("Lanescope");
    showPage(m_startPage);
}

QString MainWindow::lastFolder() const {
    return QFileInfo(splitPaths(m_settings.value(kRecentFilesKey).toStringList().value(0)).first()).path();
}

void MainWindow::askForFile() {
    const QStringList paths =
        QFileDialog::getOpenFileNames(this, "Open one trace, or several as one timeline", lastFolder(),
                                      "Traces (*.lsc *.partial *.json *.gz *.csv *.db *.rpd *.sqlite "
                                      "*.nsys-rep *.pftrace *.perfetto-trace *.proto *.atp);;All files (*)");
    if (!paths.isEmpty()) openFiles(paths);
}

void MainWindow::askForFolder() {
    const QString path = QFileDialog::getExistingDirectory(this, "Open the traces in a folder", lastFolder());
    if (!path.isEmpty()) openFile(path);
}

void MainWindow::askForCapture() {
    auto* dialog = new CaptureDialog(CaptureRequest::load(m_settings), this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::finished, this, [this, dialog](int result) {
        const CaptureRequest request = dialog->request();
        request.save(m_settings);
        if (result == QDialog::Accepted) record(request);
    });
    dialog->open();
}

void MainWindow::askForReport() {
    report::Request request{describeFiles(m_openPaths).toStdString(),
                            m_context->range().value_or(TimeRange()), m_workspace->comparison().baseline()};
    for (const Bookmark& bookmark : m_workspace->bookmarks().all()) {
        if (request.range.overlaps(bookmark.range.begin, bookmark.range.end))
            request.remarks.push_back({bookmark.range, bookmark.note.toStdString()});
    }
    m_export->askForReport(request, m_openPaths);
}

void MainWindow::showBandwidthTest() {
    if (!m_bandwidthDock) {
        m_bandwidthDock = new QDockWidget("Bandwidth", this);
        m_bandwidthDock->setObjectName("bandwidth");
        m_bandwidthDock->setWidget(new BandwidthView(m_setup.commandLine));
        addDockWidget(Qt::RightDockWidgetArea, m_bandwidthDock);
        resizeDocks({m_bandwidthDock}, {width() * 36 / 100}, Qt::Horizontal);
    }
    m_bandwidthDock->show();
    m_bandwidthDock->raise();
}

void MainWindow::recordExample(const QString& program) {
    const QString folder =
        QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/lanescope/examples";
    if (!QDir().mkpath(folder)) {
        emit failed(
            QString("Cannot make the folder %1; set XDG_CACHE_HOME to one that you can write.").arg(folder));
        return;
    }
    record({.program = program,
            .folder = folder,
            .gpu = CaptureRequest::Gpu::Emulated,
            .dump = CaptureRequest::Dump::All});
}

void MainWindow::setRecentFiles(const QStringList& paths) {
    m_startPage->setRecentFiles(paths);
    m_recentMenu->clear();
    for (const QString& entry : paths) {
        const QStringList files = splitPaths(entry);
        QString title =
            files.size() == 1 ? entry : QFileInfo(files.first()).dir().filePath(describeFiles(files));
        m_recentMenu->addAction(title.replace("&", "&&"), this, [this, files] { openFiles(files); });
    }
    if (paths.isEmpty()) m_recentMenu->addAction("No recent captures")->setEnabled(false);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (m_run->isRunning()) {
        // The capture is finished first. Closing again kills a program that will not stop.
        m_closeAfterRecording = true;
        m_run->stop();
        return event->ignore();
    }
    m_settings.setValue(kGeometryKey, saveGeometry());
    m_workspace->layouts().save(m_settings);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!m_run->isRunning() && !localFiles(*event->mimeData()).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    const QStringList paths = localFiles(*event->mimeData());
    if (!paths.isEmpty()) openFiles(paths);
}

}  // namespace lanescope

#include "moc_main_window.cpp"
