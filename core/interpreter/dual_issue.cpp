#include "core/interpreter/dual_issue.h"

#include "core/interpreter/executor.h"

namespace lanescope::interpreter {
namespace {

bool readsResultOf(const Op& reader, const Op& writer) {
    return std::ranges::any_of(reader.sources, [&](const Arg& source) {
        return source.kind == Arg::Kind::Vector && source.index == writer.result.index;
    });
}

void runInTurn(Executor& executor, const Op& op) {
    const auto& [first, second] = *op.halves;
    first.handler(executor, first);
    if (executor.observed()) executor.reportOtherHalf(second);
    second.handler(executor, second);
}

/// Each reads what the other writes.
void runCrossed(Executor& executor, const Op& op) {
    const auto& [first, second] = *op.halves;
    Row& result = *executor.rows(first.result);
    Row aside = result;
    first.handler(executor, first);
    if (executor.observed()) executor.reportOtherHalf(second);
    std::swap(aside, result);
    second.handler(executor, second);
    result = aside;
}

}  // namespace

Op pairUp(Op first, Op second) {
    if (std::max(first.vgprEnd, second.vgprEnd) == Op::kAlwaysAdjust)
        throw Refusal("a condition as a source");
    second.isSecondInText = true;
    second.size = first.size;
    if (readsResultOf(second, first)) std::swap(first, second);
    second.continuesInstruction = true;
    Op pair = first;
    pair.vgprEnd = std::max(first.vgprEnd, second.vgprEnd);
    pair.handler = readsResultOf(second, first) ? runCrossed : runInTurn;
    pair.halves = std::make_shared<const std::pair<Op, Op>>(std::move(first), std::move(second));
    return pair;
}

}  // namespace lanescope::interpreter
