#pragma once

#include <QDialog>

#include "core/live/live_session.h"

class QComboBox;
class QLabel;
class QLineEdit;

namespace lanescope {

/// Asks what to debug live.
class LiveDialog : public QDialog {
    Q_OBJECT

public:
    explicit LiveDialog(QWidget* parent);

    /// Once it is accepted.
    const LiveOptions& options() const { return m_options; }
    /// Where to stop first. It may be empty.
    QString firstStop() const;

    void accept() override;

private:
    QComboBox* m_debugger;
    QLineEdit* m_command;
    QLineEdit* m_stop;
    QLineEdit* m_process;
    QLineEdit* m_cores;
    QLabel* m_problem;
    LiveOptions m_options;
};

}  // namespace lanescope
