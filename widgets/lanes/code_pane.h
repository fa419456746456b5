#pragma once

#include <QSplitter>
#include <memory>

class QLabel;

namespace lanescope {

class CodeView;
class LaneDebugger;
struct LaneSnapshot;

/// Where the selected wave stands: its source above its disassembly, or the disassembly alone.
class CodePane : public QSplitter {
public:
    explicit CodePane(LaneDebugger& debugger);

private:
    void refresh();
    void showSource(const LaneSnapshot& now);
    void showDisassembly(const LaneSnapshot& now);

    LaneDebugger& m_debugger;
    QLabel* m_sourceTitle;
    CodeView* m_source;
    QLabel* m_disassemblyTitle;
    CodeView* m_disassembly;
    std::shared_ptr<const LaneSnapshot> m_shown;
};

}  // namespace lanescope
