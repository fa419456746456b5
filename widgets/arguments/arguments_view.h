#pragma once

#include <memory>

#include "widgets/common/panel.h"

class QTreeWidget;

namespace lanescope {

class ArgumentReader;
class BackgroundJob;
class TraceContext;
struct SelectionDetails;

/// The selection in detail: a launch's arguments and geometry, a call's arguments and result, a copy's rate.
class ArgumentsView : public Panel {
public:
    explicit ArgumentsView(TraceContext& context);

private:
    void followSelection();
    void showDetails(const SelectionDetails& details);

    TraceContext& m_context;
    BackgroundJob* m_job;
    /// Keeps code objects from one click to the next. Whoever holds it must hold the trace too.
    std::shared_ptr<const ArgumentReader> m_reader;
    QLabel* m_title;
    QLabel* m_subtitle;
    QLabel* m_notes;
    QTreeWidget* m_tree;
};

}  // namespace lanescope
