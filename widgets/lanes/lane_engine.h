#pragma once

#include "core/console/console.h"
#include "widgets/lanes/lane_snapshot.h"

namespace lanescope {

/// A session and its console. Only the debugger's background job may use it.
class LaneEngine {
public:
    void open(std::unique_ptr<LaneSession> session);
    bool isOpen() const { return m_console != nullptr; }
    LaneSession& session() { return *m_session; }
    Console& console() { return *m_console; }

    void setExpressions(std::vector<std::string> expressions) { m_expressions = std::move(expressions); }
    /// So that nothing is marked as changed.
    void forgetValues() { m_last.wave.thread = 0; }
    std::shared_ptr<const LaneSnapshot> takeSnapshot();

private:
    void readValues();
    void readCode(const CodePlace& place);

    std::unique_ptr<LaneSession> m_session;
    std::unique_ptr<Console> m_console;
    std::vector<std::string> m_expressions;
    LaneSnapshot m_last;
};

}  // namespace lanescope
