#pragma once

#include <QProcess>

#include "widgets/bandwidth/bandwidth_results.h"
#include "widgets/common/panel.h"

class QComboBox;
class QPushButton;
class QSpinBox;

namespace lanescope {

class ReportTable;
class SeriesPlot;

/// Runs `lanescope babel`, so that no GPU runtime enters the window's process, and plots what it measures.
class BandwidthView : public Panel {
public:
    explicit BandwidthView(QString lanescopeProgram);
    ~BandwidthView() override;

    /// Whether it is looking for devices, or testing one.
    bool isRunning() const { return m_process.state() != QProcess::NotRunning; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    QLayout* makeControls();
    void listDevices();
    void takeDevices();
    void start(const QStringList& mode);
    void readResults();
    void showResults();
    void finish(bool hasSucceeded);
    void setRunning(bool isRunning);

    QString m_lanescopeProgram;
    QProcess m_process;
    QComboBox* m_devices;
    QComboBox* m_precision;
    QComboBox* m_size;
    QSpinBox* m_seconds;
    QPushButton* m_sweep;
    QPushButton* m_stress;
    QPushButton* m_stop;
    QLabel* m_status;
    SeriesPlot* m_plot;
    ReportTable* m_table;
    BandwidthResults m_results;
    bool m_isListing = false;
};

}  // namespace lanescope
