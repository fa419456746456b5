#include "core/exchange/trace_copy.h"

#include <unordered_map>

#include "core/base/decimal.h"
#include "core/exchange/excerpt.h"
#include "core/exchange/record.h"
#include "core/trace/running_call.h"

namespace lanescope {
namespace {

/// The new ids of one kind of definition, each of which is copied when it is first needed.
template <typename Id>
class IdMap {
public:
    template <typename Copy>
    Id find(Id old, Copy copy) {
        if (old == Id{}) return old;
        if (const auto known = m_ids.find(old); known != m_ids.end()) return known->second;
        return m_ids.emplace(old, copy()).first->second;
    }

private:
    std::unordered_map<Id, Id> m_ids;
};

class TraceCopier {
public:
    TraceCopier(const Trace& trace, TraceBuilder& builder, const CopyOptions& options,
                const Progress& progress)
        : m_trace(trace),
          m_builder(builder),
          m_options(options),
          m_progress(progress.part(0.7, 1)),
          m_excerpt(trace, options.range, progress.part(0, 0.7)),
          m_firstTrack(static_cast<std::uint32_t>(builder.tracks().size())) {}

    void run() {
        for (const Track& track : m_trace.tracks()) addTrack(track);
        for (const Program& program : m_trace.programs()) addProgram(program);
        for (const auto& [path, content] : m_trace.sourceFiles())
            m_builder.addSourceFile(path, copy(content));
        for (std::uint32_t id = 0; id < m_trace.tracks().size(); ++id) {
            m_excerpt.forEachEvent(TrackId{id}, [&](const PlacedEvent& event, std::span<const Value> values) {
                addEvent(TrackId{id}, event, values);
            });
        }
        const auto add = [&](const Launch& launch) { addLaunch(launch); };
        m_excerpt.isWhole() ? m_trace.forEachLaunch({}, add, m_progress.stop())
                            : m_excerpt.forEachLaunchWithoutEvent(add);
        m_excerpt.forEachAllocation([&](const AllocationLifetime& held) {
            m_builder.addAllocation({held.allocation, copy(held.process), shifted(held.allocated),
                                     held.freed ? std::optional(shifted(*held.freed)) : std::nullopt});
        });
        const auto addPoint = [&](const FlowPoint& point) {
            m_builder.addFlowPoint({shifted(point.time), copy(point.track), correlation(point.id),
                                    copy(point.name), point.step, point.bindsToNext});
        };
        m_trace.forEachFlowPoint(m_options.range, addPoint, m_progress.stop());
        checkWriting();
    }

private:
    void checkWriting() const {
        if (!m_builder.failure().empty()) throw Error(m_builder.failure());
    }

    Time shifted(Time time) const { return addTimes(time, m_options.shift); }
    std::uint64_t correlation(std::uint64_t old) const {
        return old == 0 ? 0 : old + m_options.correlationOffset;
    }

    TrackId copy(TrackId id) const { return TrackId{m_firstTrack + toNumber(id)}; }
    StringId copy(StringId id) {
        return m_strings.find(id, [&] { return m_builder.intern(m_trace.text(id)); });
    }
    EnumId copy(EnumId id) {
        return m_enumerations.find(id, [&] { return m_builder.addEnumeration(m_trace.enumeration(id)); });
    }
    StackId copy(StackId id) {
        return m_stacks.find(id, [&] { return m_builder.addCallStack(m_trace.callStack(id)); });
    }
    ProgramId copy(ProgramId id) const {
        return id != ProgramId::None && toNumber(id) <= m_programs.size() ? m_programs[toNumber(id) - 1]
                                                                          : ProgramId::None;
    }

    SignatureId copy(SignatureId id) {
        return m_signatures.find(id, [&] {
            Signature signature = m_trace.signature(id);
            for (Field& field : signature.fields) field.enumeration = copy(field.enumeration);
            signature.result = copy(signature.result);
            return m_builder.addSignature(signature);
        });
    }

    CodeObjectId copy(CodeObjectId id) {
        return m_codeObjects.find(id, [&] {
            const CodeObject* code = m_trace.codeObject(id);
            return code ? m_builder.addCodeObject({copy(code->image), code->loadAddress, copy(code->process)})
                        : CodeObjectId::None;
        });
    }

    KernelId copy(KernelId id) {
        return m_kernels.find(id, [&] {
            Kernel kernel = m_trace.kernel(id);
            kernel.codeObject = copy(kernel.codeObject);
            kernel.program = copy(kernel.program);
            return m_builder.addKernel(kernel);
        });
    }

    Blob copy(Blob blob) {
        constexpr std::uint64_t kPieceSize = 4 << 20;
        if (blob.size == 0) return {};
        if (const auto known = m_blobs.find(blob.number); known != m_blobs.end()) return known->second;
        BlobWriter writer = m_builder.beginBlob();
        Bytes piece;
        for (std::uint64_t offset = 0; offset < blob.size; offset += piece.size()) {
            if (m_progress.stop().stop_requested()) throw Cancelled();
            piece.resize(std::min(kPieceSize, blob.size - offset));
            m_trace.readBlob(blob, offset, piece);
            writer.write(piece);
        }
        return m_blobs[blob.number] = writer.finish();
    }

    void addTrack(Track track) {
        if (track.parent) {
            track.parent = copy(*track.parent);
        } else {
            track.properties.insert(m_options.rootProperties.begin(), m_options.rootProperties.end());
        }
        if (const auto since = track.properties.find(property::kPausedSince); since != track.properties.end())
            since->second = std::to_string(shifted(parseInteger(since->second).value_or(0)));
        if (const std::optional<RunningCall> call = runningCallOf(track))
            setRunningCall(track, RunningCall{call->name, shifted(call->start)});
        m_builder.addTrack(track);
    }

    void addProgram(Program program) {
        program.process = copy(program.process);
        for (Blob* blob : {&program.source, &program.intermediate}) *blob = copy(*blob);
        for (ProgramHeader& header : program.headers) header.text = copy(header.text);
        for (ProgramId& input : program.inputs) input = copy(input);
        for (ProgramBuild& build : program.builds) {
            for (Blob* blob : {&build.log, &build.binary}) *blob = copy(*blob);
        }
        m_programs.push_back(m_builder.addProgram(program));
    }

    void addEvent(TrackId track, Event event, std::span<const Value> values) {
        if (event.kind == EventKind::Kernel && !m_excerpt.isWhole()) {
            if (const std::optional<Launch> launch = m_excerpt.launchOf(event)) addLaunch(*launch);
        }
        if (m_options.shift != 0) {
            m_values.assign(values.begin(), values.end());
            values = m_values;
            const std::vector<Field>& fields = m_trace.signature(event.signature).fields;
            for (std::size_t i = 0; i < std::min(fields.size(), m_values.size()); ++i) {
                if (fields[i].kind == ValueKind::Timestamp && m_values[i].form == Value::Form::Number)
                    m_values[i].bits += static_cast<std::uint64_t>(m_options.shift);
            }
        }
        event.start = shifted(event.start);
        event.end = shifted(event.end);
        event.correlation = correlation(event.correlation);
        event.name = copy(event.name);
        event.signature = copy(event.signature);
        m_builder.addEvent(copy(track), event, values);
        checkWriting();
    }

    void addLaunch(Launch launch) {
        constexpr std::uint64_t kLaunchesPerReport = 1 << 14;
        if (m_excerpt.isWhole() && m_launchCount++ % kLaunchesPerReport == 0)
            m_progress.reach(m_launchCount, m_trace.launchCount());
        if (std::optional<Dump> dump = m_trace.dumpCount() > 0 ? m_trace.dumpOf(launch) : std::nullopt) {
            dump->correlation = correlation(dump->correlation);
            for (DumpRegion& region : dump->regions) {
                region.before = copy(region.before);
                if (region.after) region.after = copy(*region.after);
            }
            m_builder.addDump(*dump);
        }
        launch.callTime = shifted(launch.callTime);
        launch.correlation = correlation(launch.correlation);
        launch.kernel = copy(launch.kernel);
        launch.stream = copy(launch.stream);
        launch.stack = copy(launch.stack);
        m_builder.addLaunch(launch);
    }

    const Trace& m_trace;
    TraceBuilder& m_builder;
    const CopyOptions& m_options;
    Progress m_progress;
    Excerpt m_excerpt;
    std::uint32_t m_firstTrack;
    std::uint64_t m_launchCount = 0;
    IdMap<StringId> m_strings;
    IdMap<EnumId> m_enumerations;
    IdMap<SignatureId> m_signatures;
    IdMap<CodeObjectId> m_codeObjects;
    IdMap<KernelId> m_kernels;
    IdMap<StackId> m_stacks;
    std::vector<ProgramId> m_programs;
    std::unordered_map<std::uint64_t, Blob> m_blobs;
    std::vector<Value> m_values;
};

}  // namespace

void copyTrace(const Trace& trace, TraceBuilder& builder, const CopyOptions& options,
               const Progress& progress) {
    TraceCopier(trace, builder, options, progress).run();
}

}  // namespace lanescope
