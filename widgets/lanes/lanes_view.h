#pragma once

#include "core/lanes/lane_model.h"
#include "widgets/common/panel.h"

class QLineEdit;
class QSpinBox;

namespace lanescope {

class DivergenceSlider;
class LaneDebugger;
class LanePages;
class LaneStrip;

/// One wave of the selected launch: its lanes and values beside its code, and the controls that move it.
class LanesView : public Panel {
public:
    explicit LanesView(LaneDebugger& debugger);

    /// The motions, Interrupt and Restart, for a menu.
    const QList<QAction*>& runActions() const { return m_runActions; }
    LanePages& pages() const { return *m_pages; }

private:
    QToolBar* makeControls();
    void addMotions(QToolBar& tools);
    QAction* addCommand(const char* name, const char* title, const QKeySequence& key, const char* tip,
                        std::function<void()> command);
    void refresh();
    void enableActions();
    void report(const QString& sentence, bool isAlarming);
    void showReport(const QString& sentence, bool isAlarming);
    void goToWorkItem();

    LaneDebugger& m_debugger;
    QList<QAction*> m_runActions;
    QList<std::pair<QAction*, Motion>> m_motions;
    QAction* m_interrupt = nullptr;
    QAction* m_restart = nullptr;
    QAction* m_recompiled = nullptr;
    QSpinBox* m_wave;
    QLineEdit* m_workItem;
    QLabel* m_waveTitle;
    LaneStrip* m_strip;
    DivergenceSlider* m_slider;
    LanePages* m_pages = nullptr;
    QLabel* m_report;
    /// It returns after a long command that has nothing to say.
    QString m_lastReport;
    bool m_isAlarming = false;
    QTimer* m_longRun;
};

}  // namespace lanescope
