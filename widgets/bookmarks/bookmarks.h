#pragma once

#include <QAbstractTableModel>
#include <functional>

#include "widgets/bookmarks/bookmark_file.h"

namespace lanescope {

class TraceContext;

/// The open trace's bookmarks, by time. Each change is stored at once, on top of what another window has
/// stored.
class Bookmarks : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { At, Length, Note, ColumnCount };

    /// With no `folder`, none is kept.
    Bookmarks(TraceContext& context, QString folder, QObject* parent);

    /// Call it once the context has the trace of these files.
    void load(const QStringList& paths);

    const std::vector<Bookmark>& all() const { return m_bookmarks; }
    /// Returns its row, or that of the one that is there already.
    int add(TimeRange range);
    void remove(int row);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    void changed();

private:
    using Edit = std::function<void(std::vector<Bookmark>&)>;

    void apply(const Edit& edit);
    void show(std::vector<Bookmark> bookmarks);

    TraceContext& m_context;
    QString m_folder;
    QStringList m_paths;
    /// Empty if they are not kept.
    QString m_file;
    /// The file lacks a change, so it is written from here next time.
    bool m_isUnsaved = false;
    std::vector<Bookmark> m_bookmarks;
};

}  // namespace lanescope
