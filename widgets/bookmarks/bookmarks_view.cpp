#include "widgets/bookmarks/bookmarks_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QTableView>

#include "widgets/bookmarks/bookmarks.h"
#include "widgets/common/plain_text.h"

namespace lanescope {

BookmarksView::BookmarksView(Bookmarks& bookmarks) : m_table(new QTableView) {
    m_table->setModel(&bookmarks);
    styleTable(m_table);
    m_table->horizontalHeader()->setMinimumSectionSize(fontMetrics().horizontalAdvance("000.000 ms"));
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_table->horizontalHeader()->setSectionResizeMode(Bookmarks::Note, QHeaderView::Stretch);
    QLabel* help = new ElidedLabel("dim");
    help->setText("Click to go there. Double-click a note to change it. Delete removes one.");
    help->setContentsMargins(8, 3, 8, 3);
    content()->addWidget(m_table);
    content()->addWidget(help);

    QAction* remove = m_table->addAction("&Remove", QKeySequence::Delete);
    remove->setShortcutContext(Qt::WidgetShortcut);
    connect(remove, &QAction::triggered, this, [this, &bookmarks] {
        if (m_table->currentIndex().isValid()) bookmarks.remove(m_table->currentIndex().row());
    });
    for (const auto signal : {&QTableView::clicked, &QTableView::activated})
        connect(m_table, signal, this, [this, &bookmarks](const QModelIndex& index) {
            emit chosen(bookmarks.all().at(index.row()).range);
        });
    const auto refresh = [this, &bookmarks] {
        if (!bookmarks.all().empty()) return showContent();
        showMessage("No bookmarks",
                    "Press B on the timeline to mark the selected range, the selected event or the place of "
                    "the pointer.");
    };
    connect(&bookmarks, &Bookmarks::changed, this, refresh);
    refresh();
}

void BookmarksView::editNote(int row) {
    const QModelIndex note = m_table->model()->index(row, Bookmarks::Note);
    m_table->setFocus();
    m_table->setCurrentIndex(note);
    m_table->edit(note);
}

}  // namespace lanescope

#include "moc_bookmarks_view.cpp"
