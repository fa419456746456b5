#include "core/collectives/graph_expander.h"

#include <algorithm>
#include <set>

namespace lanescope::collectives {
namespace {

/// The library makes a kernel for each communicator of a group.
std::size_t kernelsOf(const std::vector<ApiCall>& batch) {
    std::set<std::uint64_t> communicators;
    for (const ApiCall& call : batch) communicators.insert(call.get(Key::Comm));
    return communicators.size();
}

}  // namespace

void GraphExpander::add(const ApiCall& call) {
    const bool failed = hasFlag(call.flags, EventFlags::Failed);
    switch (call.function) {
    case Function::EndCapture: return endCapture(call);
    case Function::InstantiateGraph:
        m_executables.erase(call.get(Key::GraphExec));
        if (const auto graph = m_graphs.find(call.get(Key::Graph)); graph != m_graphs.end() && !failed)
            m_executables[call.get(Key::GraphExec)] = graph->second;
        return;
    case Function::LaunchGraph: return failed ? void() : launch(call);
    case Function::GroupStart: ++m_threads[call.thread].depth; break;
    case Function::GroupEnd:
    case Function::GroupSimulatedEnd:
        if (Thread& thread = m_threads[call.thread]; thread.depth > 1)
            --thread.depth;
        else
            thread = {};
        break;
    default:
        // A log lists the launches itself.
        if (isOperation(call.function) && call.isCaptured() && !failed && !call.has(Key::Entry))
            capture(call);
    }
    m_visit(call);
}

void GraphExpander::capture(const ApiCall& call) {
    Thread& thread = m_threads[call.thread];
    Batches& batches = m_captures[call.get(Key::GraphId)];
    if (batches.empty() || thread.grouping != call.get(Key::GraphId)) batches.emplace_back();
    batches.back().push_back(call);
    if (thread.depth > 0) thread.grouping = call.get(Key::GraphId);
}

void GraphExpander::endCapture(const ApiCall& call) {
    m_graphs.erase(call.get(Key::Graph));
    // The call does not say which capture it ends. Another thread's is taken only if it is the only one.
    auto ended = std::ranges::find(m_captures, call.thread,
                                   [](const auto& it) { return it.second.back().back().thread; });
    if (ended == m_captures.end() && m_captures.size() == 1) ended = m_captures.begin();
    if (ended == m_captures.end()) return;
    if (call.has(Key::Graph)) m_graphs[call.get(Key::Graph)] = std::move(ended->second);
    m_captures.erase(ended);
}

void GraphExpander::launch(const ApiCall& launch) const {
    const auto executable = m_executables.find(launch.get(Key::GraphExec));
    if (executable == m_executables.end()) return;
    const auto emit = [&](ApiCall call, Function function) {
        call.function = function;
        call.thread = launch.thread;
        call.start = launch.start;
        call.end = launch.end;
        m_visit(call);
    };
    ApiCall kernel = launch;
    kernel.set(Key::Part, 0);
    for (const Batch& batch : executable->second)
        kernel.set(Key::PartCount, kernel.get(Key::PartCount) + kernelsOf(batch));

    for (const Batch& batch : executable->second) {
        if (batch.size() > 1) emit({}, Function::GroupStart);
        for (ApiCall call : batch) {
            call.set(Key::Captured, 0);
            call.set(Key::Stream, launch.get(Key::Stream, call.get(Key::Stream)));
            call.clear(Key::Sequence);
            emit(call, call.function);
        }
        if (batch.size() > 1) emit({}, Function::GroupEnd);
        for (std::size_t left = kernelsOf(batch); left > 0; --left) {
            emit(kernel, Function::Launch);
            kernel.set(Key::Part, kernel.get(Key::Part) + 1);
        }
    }
}

}  // namespace lanescope::collectives
