#pragma once

#include <QTableView>
#include <functional>
#include <set>

namespace lanescope {

/// Source or disassembly, with the current line and breakpoints. It formats only the lines in sight.
class CodeView : public QTableView {
    Q_OBJECT

public:
    enum Column { Gutter, Code, ColumnCount };

    struct Listing {
        int lineCount = 0;
        /// In characters.
        int longestLine = 0;
        /// A line's number or offset. The last is the longest.
        std::function<QString(int)> label;
        std::function<QString(int)> text;
    };

    CodeView();

    void setListing(Listing listing);
    /// Lines count from 0. It scrolls to a current line that has changed.
    void setMarks(std::optional<int> current, std::set<int> breakpoints);

    std::optional<int> currentLine() const { return m_current; }
    bool hasBreakpoint(int line) const { return m_breakpoints.contains(line); }

    /// Only up and down, so that a click on a long line leaves the gutter in sight.
    void scrollTo(const QModelIndex& index, ScrollHint hint) override;

signals:
    void breakpointToggled(int line);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    class Model;

    void fitColumns();
    void revealCurrentLine();

    Model* m_model;
    std::optional<int> m_current;
    std::set<int> m_breakpoints;
};

}  // namespace lanescope
