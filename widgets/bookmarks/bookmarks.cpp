#include "widgets/bookmarks/bookmarks.h"

#include <QDir>

#include "core/base/error.h"
#include "core/base/text.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {

Bookmarks::Bookmarks(TraceContext& context, QString folder, QObject* parent)
    : QAbstractTableModel(parent), m_context(context), m_folder(std::move(folder)) {
    connect(&context, &TraceContext::traceChanged, this, [this] {
        m_file.clear();
        m_isUnsaved = false;
        show({});
    });
}

void Bookmarks::load(const QStringList& paths) {
    if (m_folder.isEmpty() || !m_context.trace()) return;
    const QString file = QDir(m_folder).filePath(bookmarkFileName(*m_context.trace(), paths));
    m_paths = paths;
    if (std::exchange(m_file, file) == file) return;
    // A recording that has just ended may have some already.
    m_isUnsaved = !m_bookmarks.empty();
    apply({});
}

void Bookmarks::apply(const Edit& edit) {
    std::vector<Bookmark> bookmarks = m_bookmarks;
    QString problem;
    try {
        // Also when ours are the newer, since a file that cannot be read must not be replaced.
        std::vector<Bookmark> stored = m_file.isEmpty() ? bookmarks : readBookmarks(m_file);
        if (!m_isUnsaved) bookmarks = std::move(stored);
    } catch (const Error& error) {
        problem = error.what();
        m_file.clear();
    }
    if (edit) edit(bookmarks);
    std::ranges::stable_sort(bookmarks, {}, [](const Bookmark& bookmark) { return bookmark.range.begin; });
    try {
        if (!m_file.isEmpty() && (edit || m_isUnsaved)) writeBookmarks(m_file, bookmarks, m_paths);
        m_isUnsaved = false;
    } catch (const Error& error) {
        problem = error.what();
        m_isUnsaved = true;
    }
    show(std::move(bookmarks));
    if (!problem.isEmpty()) emit m_context.failed(problem);
}

void Bookmarks::show(std::vector<Bookmark> bookmarks) {
    // A reset would lose the current row.
    const bool resets = bookmarks.size() != m_bookmarks.size() || bookmarks.empty();
    if (resets) beginResetModel();
    m_bookmarks = std::move(bookmarks);
    resets ? endResetModel() : emit dataChanged(index(0, 0), index(rowCount() - 1, Note));
    emit changed();
}

int Bookmarks::add(TimeRange range) {
    apply([range](std::vector<Bookmark>& all) {
        if (std::ranges::count(all, range, &Bookmark::range) == 0) all.push_back({range});
    });
    return static_cast<int>(std::ranges::find(m_bookmarks, range, &Bookmark::range) - m_bookmarks.begin());
}

void Bookmarks::remove(int row) {
    apply([range = m_bookmarks.at(row).range](std::vector<Bookmark>& all) {
        std::erase_if(all, [range](const Bookmark& bookmark) { return bookmark.range == range; });
    });
}

bool Bookmarks::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (!index.isValid() || index.column() != Note || role != Qt::EditRole) return false;
    apply([changed = Bookmark{m_bookmarks[index.row()].range, value.toString()}](std::vector<Bookmark>& all) {
        const auto found = std::ranges::find(all, changed.range, &Bookmark::range);
        found == all.end() ? all.push_back(changed) : void(*found = changed);
    });
    return true;
}

int Bookmarks::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_bookmarks.size());
}

int Bookmarks::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

Qt::ItemFlags Bookmarks::flags(const QModelIndex& index) const {
    return QAbstractTableModel::flags(index) |
           (index.column() == Note ? Qt::ItemIsEditable : Qt::NoItemFlags);
}

QVariant Bookmarks::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || !m_context.trace()) return {};
    const Bookmark& bookmark = m_bookmarks[index.row()];
    if (role == Qt::TextAlignmentRole) return cellAlignment(index.column() != Note);
    if (role == Qt::ToolTipRole) return plainToolTip(bookmark.note);
    if (role != Qt::DisplayRole && role != Qt::EditRole) return {};
    if (index.column() == At)
        return formatTimestamp(bookmark.range.begin - m_context.trace()->span().begin, 1000);
    if (index.column() == Note) return bookmark.note;
    return bookmark.range.length() > 0 ? displayText(formatDuration(bookmark.range.length())) : QString();
}

QVariant Bookmarks::headerData(int section, Qt::Orientation orientation, int role) const {
    constexpr std::array<const char*, ColumnCount> kTitles{"At", "Length", "Note"};
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount) return {};
    if (role == Qt::TextAlignmentRole) return cellAlignment(section != Note);
    return role == Qt::DisplayRole ? kTitles[section] : QVariant();
}

}  // namespace lanescope

#include "moc_bookmarks.cpp"
