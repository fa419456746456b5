#include "widgets/window/export_bar.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QProgressBar>
#include <QPushButton>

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

const ExportFormatName& chosenFormat(const QFileDialog& dialog) {
    return kExportFormats.at(std::max<qsizetype>(formatFilters().indexOf(dialog.selectedNameFilter()), 0));
}

}  // namespace

ExportBar::ExportBar(const TraceContext& context)
    : m_context(context),
      m_job(new BackgroundJob(this)),
      m_label(new ElidedLabel),
      m_progress(new QProgressBar),
      m_button(new QPushButton) {
    setObjectName("exportBar");
    m_progress->setRange(0, kProgressSteps);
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
    if (m_job->isBusy()) return emit failed("An export is still running; wait for it, or cancel it.");
    auto* dialog =
        new QFileDialog(window(), range == TimeRange{} ? "Export the trace" : "Export the selected range",
                        QFileInfo(sources.value(0)).path());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(formatFilters());
    const auto followFormat = [dialog] {
        dialog->setDefaultSuffix(displayText(chosenFormat(*dialog).extension));
    };
    connect(dialog, &QFileDialog::filterSelected, dialog, followFormat);
    followFormat();
    connect(dialog, &QFileDialog::fileSelected, this, [this, dialog, range, sources](const QString& path) {
        const auto isSource = [&](const QString& source) { return QFileInfo(source) == QFileInfo(path); };
        if (QFileInfo::exists(path) && std::ranges::any_of(sources, isSource))
            return emit failed(
                QString("'%1' is one of the open files; give the export another name.").arg(path));
        start(path, {.format = exportFormatOf(path.toStdString()).value_or(chosenFormat(*dialog).format),
                     .range = range});
    });
    dialog->open();
}

void ExportBar::start(const QString& path, const ExportOptions& options) {
    if (!m_context.trace()) return;
    showState(QString("Exporting to %1…").arg(path), true);
    m_job->start([this, trace = m_context.trace(), path, options](const std::stop_token& stop) {
        const auto progress = [this](double share) {
            QMetaObject::invokeMethod(
                this, [this, share] { m_progress->setValue(static_cast<int>(share * kProgressSteps)); });
        };
        exportTrace(*trace, path.toStdString(), {options.format, options.range, stop, progress});
        return [this, path] { showState(QString("Exported to %1.").arg(path), false); };
    });
}

void ExportBar::showState(const QString& text, bool isRunning) {
    m_label->setText(text);
    m_progress->setValue(0);
    m_progress->setVisible(isRunning);
    m_button->setText(isRunning ? "Cancel" : "Dismiss");
    show();
}

}  // namespace lanescope

#include "moc_export_bar.cpp"
