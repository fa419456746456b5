#pragma once

#include <memory>

#include "widgets/common/panel.h"

namespace lanescope {

class ArgumentReader;
class BackgroundJob;
class DetailTree;
class TraceContext;
struct SelectionDetails;

/// The selection in detail: a launch's arguments and geometry, a call's arguments and result, a copy's rate.
class ArgumentsView : public Panel {
public:
    explicit ArgumentsView(TraceContext& context);

    DetailTree& tree() const { return *m_tree; }

private:
    void followSelection();
    void readSelection();
    void showDetails(const SelectionDetails& details);

    TraceContext& m_context;
    BackgroundJob* m_job;
    /// Keeps code objects from one click to the next. Whoever holds it must hold its trace too.
    std::shared_ptr<const ArgumentReader> m_reader;
    /// Whether the tree still shows another selection.
    bool m_selectionIsNew = true;
    QLabel* m_title;
    QLabel* m_subtitle;
    QLabel* m_notes;
    DetailTree* m_tree;
};

}  // namespace lanescope
