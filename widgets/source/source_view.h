#pragma once

#include "widgets/common/panel.h"
#include "widgets/source/program_texts.h"

class QComboBox;

namespace lanescope {

class BackgroundJob;
class CodeView;
class TraceContext;

/// The programs that OpenCL built: source, headers, options and build logs. It turns to the selected kernel.
class SourceView : public Panel {
    Q_OBJECT

public:
    explicit SourceView(TraceContext& context);

signals:
    /// It has turned to a selected kernel's line, for the first time in this capture.
    void firstKernelFound();

private:
    void openTrace();
    void listPrograms();
    void followSelection();
    void showProgram(ProgramId id, std::optional<KernelPlace> kernel);
    void showBuild();
    void showPart();

    TraceContext& m_context;
    /// Finds the selected kernel, and reads a text.
    BackgroundJob* m_finder;
    BackgroundJob* m_reader;
    QComboBox* m_programs;
    QComboBox* m_partChoice;
    QLabel* m_build;
    QLabel* m_options;
    QLabel* m_note;
    CodeView* m_code;
    ProgramId m_program = ProgramId::None;
    std::vector<ProgramPart> m_parts;
    std::optional<KernelPlace> m_kernel;
    /// What the code view holds.
    Blob m_shown;
    /// By the user, or by a selected kernel.
    bool m_programIsChosen = false;
    bool m_foundKernel = false;
};

}  // namespace lanescope
