#include "widgets/window/screenshot_dialog.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QDockWidget>
#include <QFileDialog>
#include <QFormLayout>
#include <QPushButton>
#include <QSpinBox>

#include "core/base/error.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"
#include "widgets/timeline/timeline_view.h"
#include "widgets/window/picture.h"
#include "widgets/window/workspace.h"

namespace lanescope {
namespace {

enum Times { AsShown, WholeTrace, SelectedRange };

}  // namespace

ScreenshotDialog::ScreenshotDialog(QWidget& window, Workspace& workspace, TraceContext& context)
    : QDialog(&window),
      m_workspace(workspace),
      m_context(context),
      m_subjects(new QComboBox),
      m_width(new QSpinBox),
      m_height(new QSpinBox),
      m_times(new QComboBox) {
    setWindowTitle("Screenshot");
    setAttribute(Qt::WA_DeleteOnClose);
    m_subjects->addItem("The window", QVariant::fromValue(&window));
    if (workspace.isVisible())
        m_subjects->addItem("The timeline", QVariant::fromValue(workspace.centralWidget()));
    for (const QDockWidget* dock : window.findChildren<QDockWidget*>()) {
        if (isInSight(*dock)) m_subjects->addItem(dock->windowTitle(), QVariant::fromValue(dock->widget()));
    }
    m_times->addItems({"As shown", "The whole trace"});
    if (context.range()) m_times->addItem("The selected range");
    for (const auto& [part, name] : std::initializer_list<std::pair<QWidget*, const char*>>{
             {m_subjects, "subject"}, {m_width, "width"}, {m_height, "height"}, {m_times, "times"}})
        part->setObjectName(name);

    auto* size = new QHBoxLayout;
    size->addWidget(m_width, 1);
    size->addWidget(plainLabel("×"));
    size->addWidget(m_height, 1);
    auto* buttons = new QDialogButtonBox;
    QPushButton* save = buttons->addButton("&Save…", QDialogButtonBox::ActionRole);
    QPushButton* copy = buttons->addButton("&Copy", QDialogButtonBox::ActionRole);
    buttons->addButton("Cancel", QDialogButtonBox::RejectRole);
    save->setObjectName("save");
    save->setDefault(true);
    setRole(save, "primary");
    copy->setObjectName("copy");
    auto* form = new QFormLayout(this);
    form->addRow("&Of", m_subjects);
    form->addRow("Size", size);
    form->addRow("&Time", m_times);
    form->addRow(buttons);

    connect(m_subjects, &QComboBox::currentIndexChanged, this, &ScreenshotDialog::followSubject);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(save, &QPushButton::clicked, this, &ScreenshotDialog::askForFile);
    connect(copy, &QPushButton::clicked, this,
            [this] { take([](QWidget& widget) { QApplication::clipboard()->setPixmap(widget.grab()); }); });
    followSubject();
}

QWidget& ScreenshotDialog::subject() const {
    return *m_subjects->currentData().value<QWidget*>();
}

void ScreenshotDialog::followSubject() {
    const QSize least = subject().minimumSizeHint().expandedTo(kSmallestPicture).boundedTo(subject().size());
    m_width->setRange(least.width(), kLargestPicture.width());
    m_height->setRange(least.height(), kLargestPicture.height());
    m_width->setValue(subject().width());
    m_height->setValue(subject().height());
    m_times->setEnabled(m_workspace.isVisible() && subject().isAncestorOf(&m_workspace.timeline()));
}

void ScreenshotDialog::askForFile() {
    auto* dialog = new QFileDialog(this, "Save the screenshot");
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters({"PNG picture (*.png)", "SVG drawing (*.svg)"});
    dialog->setDefaultSuffix("png");
    connect(dialog, &QFileDialog::filterSelected, dialog,
            [dialog](const QString& filter) { dialog->setDefaultSuffix(filter.left(3).toLower()); });
    // Queued, so that the file dialog has gone before this one goes.
    connect(
        dialog, &QFileDialog::fileSelected, this,
        [this](const QString& path) { take([&](QWidget& widget) { savePicture(widget, path); }); },
        Qt::QueuedConnection);
    dialog->open();
}

void ScreenshotDialog::take(const std::function<void(QWidget&)>& use) {
    QWidget& widget = subject();
    TimelineView& timeline = m_workspace.timeline();
    const QSize size(m_width->value(), m_height->value());
    const QSize sizeBefore = widget.size();
    const bool moves = m_times->isEnabled() && m_times->currentIndex() != AsShown;
    const TimeRange viewBefore = timeline.scene().scale.view();
    if (moves)
        m_times->currentIndex() == WholeTrace ? timeline.fitAll()
                                              : timeline.showRange(m_context.range().value_or(viewBefore));
    widget.resize(size);
    waitUntilIdle(timeline);
    // A window manager, or a layout, may have had its say meanwhile.
    widget.resize(size);
    try {
        use(widget);
    } catch (const Error& error) {
        emit m_context.failed(error.what());
    }
    widget.resize(sizeBefore);
    if (moves) timeline.showRange(viewBefore, 0);
    accept();
}

}  // namespace lanescope
