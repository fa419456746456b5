#pragma once

#include <QTableView>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace lanescope {

/// Source or disassembly, with the current line and breakpoints. It formats only the lines in sight.
class CodeView : public QTableView {
    Q_OBJECT

public:
    enum Column { Gutter, Code, ColumnCount };
    /// Whether they can be set.
    enum class Breakpoints { No, Yes };

    struct Listing {
        int lineCount = 0;
        /// In characters.
        int longestLine = 0;
        /// A line's number or offset. The last is the longest.
        std::function<QString(int)> label;
        std::function<QString(int)> text;
        /// Other text is not coloured.
        bool isCode = true;
    };

    /// How often a line ran, and the share of lanes that were active.
    struct Count {
        std::uint64_t executions = 0;
        double activeShare = 0;
    };

    explicit CodeView(Breakpoints breakpoints = Breakpoints::Yes);

    void setListing(Listing listing);
    /// Lines count from 0. It scrolls to a current line that has changed.
    void setMarks(std::optional<int> current, std::set<int> breakpoints);

    /// By line. They stand in the gutter.
    void setCounts(std::map<int, Count> counts);

    const Count* countOf(int line) const;
    /// The part of the gutter that they take.
    int countsWidth() const { return m_countsWidth; }
    std::optional<int> currentLine() const { return m_current; }
    bool takesBreakpoints() const { return m_takesBreakpoints; }
    bool showsCode() const;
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
    bool m_takesBreakpoints;
    std::optional<int> m_current;
    std::set<int> m_breakpoints;
    std::map<int, Count> m_counts;
    int m_countsWidth = 0;
};

/// A line as it is shown, cut to a readable length and with its tabs expanded, and its width in characters.
QString codeText(std::string_view line);
int codeWidth(std::string_view line);

/// Numbered from 1.
CodeView::Listing listingOfLines(const std::shared_ptr<const std::vector<std::string>>& lines);

}  // namespace lanescope
