#pragma once

#include "widgets/common/panel.h"

class QComboBox;

namespace lanescope {

class AnalysisSource;
class SectionView;

/// A dock that shows a part of the analysis, or else why it is not there yet.
class AnalysisPanel : public Panel {
public:
    SectionView& sections() const { return *m_sections; }
    /// Call it when the dock comes into sight.
    void refresh();

protected:
    explicit AnalysisPanel(AnalysisSource& source);

    /// The source is ready.
    virtual void showResult() = 0;
    void showEvent(QShowEvent* event) override;

    AnalysisSource& source() const { return m_source; }

private:
    AnalysisSource& m_source;
    SectionView* m_sections;
    bool m_isCurrent = false;
};

/// Where the time went, the advice, and what the trace lacks.
class FindingsView : public AnalysisPanel {
public:
    explicit FindingsView(AnalysisSource& source);

protected:
    void showResult() override;
};

/// The tables and plots behind the findings, one subject at a time.
class AnalysisView : public AnalysisPanel {
public:
    explicit AnalysisView(AnalysisSource& source);

    /// Turns to the first subject whose title has these words. Throws Error, with the titles, if none has.
    void chooseSubject(const QString& words);

protected:
    void showResult() override;

private:
    QComboBox* m_subjects;
    QLabel* m_scope;
};

}  // namespace lanescope
