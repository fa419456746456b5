#pragma once

#include "widgets/common/panel.h"

class QComboBox;
class QSpinBox;

namespace lanescope {

class LaneDebugger;
class LaneStrip;
class LaneTableModel;
class ScalarRegisterModel;

/// One wave of the selected launch: its lanes and registers beside its code, and the controls that move it.
class LanesView : public Panel {
public:
    explicit LanesView(LaneDebugger& debugger);

    /// Continue, Interrupt, Step, Step instruction and Restart, for a menu.
    const QList<QAction*>& runActions() const { return m_runActions; }

private:
    QToolBar* makeControls();
    QWidget* makeRegisterPane();
    void refresh();
    void enableActions();
    void applyFormat();
    void fitRegisterColumns();
    void chooseLane(int lane);

    LaneDebugger& m_debugger;
    QList<QAction*> m_runActions;
    QSpinBox* m_wave;
    QLabel* m_waveTitle;
    LaneStrip* m_strip;
    QComboBox* m_format;
    LaneTableModel* m_laneModel;
    QTableView* m_laneTable;
    ScalarRegisterModel* m_scalarModel;
    QLabel* m_report;
    QTimer* m_longRun;
};

}  // namespace lanescope
