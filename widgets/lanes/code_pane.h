#pragma once

#include <QSplitter>
#include <memory>

class QLabel;
class QPushButton;

namespace lanescope {

class CodeView;
class LaneDebugger;
class LaneStudies;
struct LaneSnapshot;

/// Where the selected wave stands: its source and its disassembly, side by side if there is room, and
/// in turn if there is room for only one.
class CodePane : public QSplitter {
public:
    CodePane(LaneDebugger& debugger, const LaneStudies& studies);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* titled(QLabel* title, CodeView* view, const char* other);
    void choosePanes();
    void showCounts();
    void askForSource();
    void refresh();
    void showSource(const LaneSnapshot& now);
    void showDisassembly(const LaneSnapshot& now);

    LaneDebugger& m_debugger;
    const LaneStudies& m_studies;
    QPushButton* m_locate;
    QLabel* m_sourceTitle;
    CodeView* m_source;
    QLabel* m_disassemblyTitle;
    CodeView* m_disassembly;
    /// Each turns to the other pane.
    QList<QWidget*> m_switches;
    bool m_hasSource = false;
    bool m_prefersSource = true;
    std::shared_ptr<const LaneSnapshot> m_shown;
};

}  // namespace lanescope
