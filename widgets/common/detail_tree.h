#pragma once

#include <QTreeWidget>
#include <optional>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope {

/// A named value, or a group of them.
struct Detail {
    QString name;
    QString value;
    /// Or the value's unit.
    QString type;
    std::vector<Detail> children;
    bool startsFolded = false;
    /// A click on the value leads to this event.
    std::optional<PlacedEvent> link;
    /// Or to the memory behind the pointer at this place among the launch's arguments.
    std::optional<std::uint32_t> pointer;
};

/// Sections of names and values. Both wrap rather than being cut, and a type goes where there is room.
class DetailTree : public QTreeWidget {
    Q_OBJECT

public:
    enum Column { NameColumn, ValueColumn, TypeColumn };

    DetailTree();

    void setSections(const std::vector<Detail>& sections);
    /// Changes the rows in place, so what was folded and scrolled stays so.
    void updateSections(const std::vector<Detail>& sections);

signals:
    void linkClicked(const lanescope::PlacedEvent& event);
    void pointerClicked(quint32 argumentOffset);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fill(QTreeWidgetItem* parent, const std::vector<Detail>& details, int depth);
    void fitColumns();

    /// Rows refer to these by index.
    std::vector<PlacedEvent> m_links;
    int m_widestName = 0;
};

}  // namespace lanescope
