#include "widgets/info/info_view.h"

#include <QBoxLayout>

#include "widgets/common/background_job.h"
#include "widgets/common/refresher.h"
#include "widgets/common/trace_context.h"
#include "widgets/info/capture_details.h"

namespace lanescope {

InfoView::InfoView(TraceContext& context) {
    auto* tree = new DetailTree;
    auto* job = new BackgroundJob(this);
    content()->addWidget(tree);
    showContent();
    const auto refresh = [tree, job, &context] {
        job->start([tree, trace = context.trace(), isLive = context.isLive()](const std::stop_token&) {
            return [tree, sections = describeCapture(*trace, isLive)] { tree->updateSections(sections); };
        });
    };
    connect(&context, &TraceContext::traceChanged, this, [tree, job, refresh, &context] {
        tree->clear();
        context.trace() ? refresh() : job->cancel();
    });
    connect(tree, &DetailTree::linkClicked, this,
            [&context](const PlacedEvent& event) { context.selectEvent(event, TraceContext::Reveal::Yes); });
    new Refresher(context, this, *job, refresh);
}

}  // namespace lanescope
