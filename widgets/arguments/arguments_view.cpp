#include "widgets/arguments/arguments_view.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QStyledItemDelegate>
#include <QTreeWidget>

#include "core/arguments/arguments.h"
#include "widgets/arguments/selection_details.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

enum Column { NameColumn, ValueColumn, TypeColumn };

/// Gives rows the height of a table's.
class RoomyDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return {QStyledItemDelegate::sizeHint(option, index).width(), option.fontMetrics.height() + 5};
    }
};

void addEntry(QTreeWidgetItem* parent, const SelectionDetails::Entry& entry) {
    auto* item = new QTreeWidgetItem(parent, {entry.name, entry.value, entry.type});
    for (const Column column : {NameColumn, ValueColumn, TypeColumn}) {
        item->setToolTip(column, plainToolTip(item->text(column)));
    }
    for (const SelectionDetails::Entry& child : entry.children) addEntry(item, child);
    item->setExpanded(!entry.startsFolded);
}

}  // namespace

ArgumentsView::ArgumentsView(TraceContext& context)
    : m_context(context),
      m_job(new BackgroundJob(this)),
      m_title(new ElidedLabel),
      m_subtitle(new ElidedLabel("dim")),
      m_notes(plainLabel({}, "warning")),
      m_tree(new QTreeWidget) {
    m_title->setObjectName("title");
    m_title->setFont(headingFont(font(), 1.15));
    m_notes->setWordWrap(true);
    auto* heading = new QVBoxLayout;
    heading->setContentsMargins(8, 6, 8, 6);
    heading->setSpacing(2);
    for (QLabel* label : {m_title, m_subtitle, m_notes}) heading->addWidget(label);

    m_tree->setHeaderLabels({"Name", "Value", "Type"});
    m_tree->setItemDelegate(new RoomyDelegate(this));
    m_tree->setUniformRowHeights(true);
    m_tree->setAlternatingRowColors(true);
    m_tree->setIndentation(14);
    m_tree->header()->setStretchLastSection(false);
    m_tree->header()->setSectionResizeMode(ValueColumn, QHeaderView::Stretch);
    addCopyAction(m_tree);
    content()->addLayout(heading);
    content()->addWidget(m_tree, 1);

    connect(&context, &TraceContext::traceChanged, this, [this] {
        m_reader = m_context.trace() ? std::make_shared<const ArgumentReader>(*m_context.trace()) : nullptr;
    });
    connect(&context, &TraceContext::selectionChanged, this, &ArgumentsView::followSelection);
    connect(m_job, &BackgroundJob::failed, this,
            [this](const QString& message) { showMessage("This event cannot be read", message); });
}

void ArgumentsView::followSelection() {
    const Selection& selection = m_context.selection();
    if (!selection.event && !selection.launch) {
        m_job->cancel();
        return showMessage("Nothing is selected", "Click a kernel, a call or a copy to see its arguments.");
    }
    showWaiting("Reading the arguments…");
    m_job->start([this, trace = m_context.trace(), reader = m_reader, selection](const std::stop_token&) {
        return [this, details = readDetails(*trace, *reader, selection)] { showDetails(details); };
    });
}

void ArgumentsView::showDetails(const SelectionDetails& details) {
    m_title->setText(details.title);
    m_subtitle->setText(details.subtitle);
    m_notes->setText(details.notes.join(' '));
    m_notes->setVisible(!details.notes.isEmpty());
    m_tree->clear();
    for (const SelectionDetails::Entry& section : details.sections) {
        addEntry(m_tree->invisibleRootItem(), section);
        QTreeWidgetItem* item = m_tree->topLevelItem(m_tree->topLevelItemCount() - 1);
        item->setFont(NameColumn, headingFont(font()));
        item->setFirstColumnSpanned(section.value.isEmpty());
    }
    for (const Column column : {NameColumn, TypeColumn}) {
        m_tree->resizeColumnToContents(column);
        m_tree->setColumnWidth(column, std::min(m_tree->columnWidth(column) + 8, width() * 3 / 10));
    }
    showContent();
}

}  // namespace lanescope
