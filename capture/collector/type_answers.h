#pragma once

#include "capture/spool/layout.h"
#include "core/lsc/live_reader.h"
#include "core/lsc/trace_builder.h"

namespace lanescope::collector {

/// Tells recorders what a kernel's arguments point at. It reads the growing capture as `check` will read the
/// finished one, so the two agree.
class TypeAnswers {
public:
    TypeAnswers(TraceBuilder& builder, std::string folder)
        : m_builder(builder), m_folder(std::move(folder)) {}

    void answer(const Launch& launch, spool::BlobId id);

private:
    TraceBuilder& m_builder;
    std::string m_folder;
    std::unique_ptr<LiveReader> m_reader;
    std::shared_ptr<const Trace> m_trace;
};

}  // namespace lanescope::collector
