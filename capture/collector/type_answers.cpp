#include "capture/collector/type_answers.h"

#include "capture/spool/codec.h"
#include "capture/spool/pointer_types.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/buffers/launch_buffers.h"
#include "core/trace/trace.h"

namespace lanescope::collector {
namespace {

spool::PointerType asAnswer(const BufferType& it) {
    return {it.type, it.source >= TypeSource::Assumed, it.source != TypeSource::Declared};
}

spool::PointerTypes typesOf(const Trace& trace, const Launch& launch) {
    const NamedTypes named(trace.info(), {});
    const std::string& kernel = trace.kernel(launch.kernel).name;
    const LaunchArguments arguments = ArgumentReader(trace).read(launch);
    spool::PointerTypes types{.rest = asAnswer(typeOfBuffer(nullptr, kernel, named)),
                              .allowsInfinities = writesInfinitiesOnPurpose(kernel)};
    for (const ArgumentLeaf& leaf : leavesOf(arguments)) {
        const bool isNumber = leaf.value->kind == ArgumentValue::Kind::Scalar && !leaf.value->target;
        if (leaf.value->size == sizeof(std::uint64_t) && !isNumber)
            types.arguments[leaf.value->offset] = asAnswer(typeOfBuffer(&leaf, kernel, named));
    }
    if (!arguments.variables) return types;
    for (const auto& [symbol, type] : *arguments.variables)
        types.variables[symbol] = asAnswer(typeOfVariable(arguments, symbol, named));
    return types;
}

}  // namespace

void TypeAnswers::answer(const Launch& launch, spool::BlobId id) {
    spool::PointerTypes types;
    try {
        m_builder.publish();
        if (!m_reader) m_reader = LiveReader::open(m_builder.partialPath());
        while (auto newer = m_reader ? m_reader->update() : nullptr) m_trace = std::move(newer);
        if (m_trace) types = typesOf(*m_trace, launch);
    } catch (const Error&) {
        // The program waits, so it gets an answer even so, which tells it that no type is known.
        m_reader.reset();
    }
    const std::string path = spool::blobPath(m_folder, id);
    writeFile(path + ".new", spool::encode(types));
    std::error_code ignored;
    std::filesystem::rename(path + ".new", path, ignored);
}

}  // namespace lanescope::collector
