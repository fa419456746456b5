#pragma once

#include <memory>

#include "widgets/common/panel.h"

namespace lanescope {

class BackgroundJob;
class SectionView;
class Trace;
class TraceContext;

/// How the open trace differs from an earlier run, which stays chosen when another trace is opened.
class CompareView : public Panel {
public:
    explicit CompareView(const TraceContext& context);

    SectionView& sections() const { return *m_sections; }
    /// Null until one has been opened.
    const std::shared_ptr<const Trace>& baseline() const { return m_baseline; }

    void askForBaseline();
    void openBaseline(const QStringList& paths);

private:
    void compare();
    Button chooser();

    const TraceContext& m_context;
    BackgroundJob* m_job;
    QLabel* m_scope;
    SectionView* m_sections;
    QStringList m_paths;
    std::shared_ptr<const Trace> m_baseline;
};

}  // namespace lanescope
