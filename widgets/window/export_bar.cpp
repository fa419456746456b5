#include "widgets/window/export_bar.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QProgressBar>
#include <QPushButton>

#include "widgets/analysis/pdf_report.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

constexpr int kProgressSteps = 1000;

QStringList formatFilters() {
    QStringList filters;
    for (const ExportFormatName& format : kExportFormats)
        filters << QString("%1 (*.%2)").arg(displayText(format.title), displayText(format.extension));
    return filters;
}

/// "lsc" of "Lanescope capture (*.lsc)".
QString chosenExtension(const QFileDialog& dialog) {
    return dialog.selectedNameFilter().section("*.", -1).chopped(1);
}

}  // namespace

ExportBar::ExportBar(const TraceContext& context)
    : m_context(context),
      m_job(new BackgroundJob(this)),
      m_label(new ElidedLabel),
      m_progress(new QProgressBar),
      m_button(new QPushButton) {
    setObjectName("exportBar");
    m_progress->setFixedSize(240, 8);
    m_progress->setTextVisible(false);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(10, 3, 6, 3);
    row->addWidget(m_label, 1);
    row->addWidget(m_progress);
    row->addWidget(m_button);
    hide();
    connect(m_button, &QPushButton::clicked, this, [this] {
        m_job->cancel();
        hide();
    });
    connect(m_job, &BackgroundJob::failed, this, [this](const QString& sentence) {
        hide();
        emit failed(sentence);
    });
}

ExportBar::~ExportBar() {
    // Its task tells this object of its progress.
    delete m_job;
}

void ExportBar::ask(TimeRange range, const QStringList& sources) {
    const auto progress = [this](double share) {
        QMetaObject::invokeMethod(this, [this, share] {
            m_progress->setRange(0, kProgressSteps);
            m_progress->setValue(static_cast<int>(share * kProgressSteps));
        });
    };
    askForFile(range == TimeRange{} ? "Export the trace" : "Export the selected range", formatFilters(),
               sources, [this, range, progress](const std::string& path, const std::string& extension) {
                   const ExportFormat format =
                       exportFormatOf(path).value_or(exportFormatNamed(extension).value());
                   start(path, [=](const Trace& trace, const std::stop_token& stop) {
                       exportTrace(trace, path, {format, range, stop, progress});
                   });
               });
}

void ExportBar::askForReport(const report::Request& request, const QStringList& sources) {
    askForFile(request.range == TimeRange{} ? "Write a report" : "Write a report of the selected range",
               {"Web page (*.html)", "PDF (*.pdf)"}, sources,
               [this, request](const std::string& path, const std::string& extension) {
                   const report::Format format = report::formatOf(path).value_or(
                       extension == "pdf" ? report::Format::Pdf : report::Format::Html);
                   start(path, [=](const Trace& trace, const std::stop_token& stop) {
                       writeReport(trace, request, path, format, stop);
                   });
               });
}

void ExportBar::askForFile(const QString& title, const QStringList& filters, const QStringList& sources,
                           const std::function<void(const std::string&, const std::string&)>& chosen) {
    if (m_job->isBusy()) return emit failed("An export is still running; wait for it, or cancel it.");
    auto* dialog = new QFileDialog(window(), title, QFileInfo(sources.value(0)).path());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    if (const QString stem = QFileInfo(sources.value(0)).baseName(); !stem.isEmpty())
        dialog->selectFile(stem + (filters == formatFilters() ? "-export" : ""));
    const auto followFormat = [dialog] { dialog->setDefaultSuffix(chosenExtension(*dialog)); };
    connect(dialog, &QFileDialog::filterSelected, dialog, followFormat);
    followFormat();
    connect(dialog, &QFileDialog::fileSelected, this, [this, dialog, sources, chosen](const QString& path) {
        const auto isSource = [&](const QString& source) { return QFileInfo(source) == QFileInfo(path); };
        if (QFileInfo::exists(path) && std::ranges::any_of(sources, isSource))
            return emit failed(
                QString("'%1' is one of the open files; give the export another name.").arg(path));
        chosen(path.toStdString(), chosenExtension(*dialog).toStdString());
    });
    dialog->open();
}

void ExportBar::start(const std::string& path,
                      const std::function<void(const Trace&, const std::stop_token&)>& write) {
    if (!m_context.trace()) return;
    const QString name = QString::fromStdString(path);
    showState(QString("Exporting to %1…").arg(name), true);
    m_job->start([this, trace = m_context.trace(), name, write](const std::stop_token& stop) {
        write(*trace, stop);
        return [this, name] { showState(QString("Exported to %1.").arg(name), false); };
    });
}

void ExportBar::showState(const QString& text, bool isRunning) {
    m_label->setText(text);
    m_progress->setRange(0, 0);
    m_progress->setVisible(isRunning);
    m_button->setText(isRunning ? "Cancel" : "Dismiss");
    show();
}

}  // namespace lanescope

#include "moc_export_bar.cpp"
