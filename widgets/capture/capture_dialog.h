#pragma once

#include <QDialog>

#include "widgets/capture/capture_request.h"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace lanescope {

/// Asks what to record. It checks entries as they are typed, and accepts only a request that can run.
class CaptureDialog : public QDialog {
    Q_OBJECT

public:
    CaptureDialog(const CaptureRequest& initial, QWidget* parent);

    CaptureRequest request() const;

private:
    QFormLayout* makeForm();
    QLayout* withBrowseButton(QLineEdit* edit, QString (CaptureDialog::*browse)());
    QString browseProgram();
    QString browseFolder();
    QString browseOutput();
    QWidget* editorOf(CaptureRequest::Field field) const;
    void validate();

    QLineEdit* m_program;
    QLineEdit* m_arguments;
    QLineEdit* m_folder;
    QPlainTextEdit* m_environment;
    QLineEdit* m_host;
    QLineEdit* m_prefix;
    QComboBox* m_gpu;
    QComboBox* m_start;
    QLineEdit* m_delay;
    QLineEdit* m_range;
    QLineEdit* m_duration;
    QLineEdit* m_exclude;
    QCheckBox* m_backtrace;
    QComboBox* m_dump;
    QLineEdit* m_dumpPattern;
    QLineEdit* m_dumpLaunches;
    QLineEdit* m_dumpType;
    QLineEdit* m_output;
    QLabel* m_verdict;
    QPushButton* m_record = nullptr;
    QWidget* m_invalidEditor = nullptr;
};

}  // namespace lanescope
