#include "core/lsc/trace_builder.h"

#include <stdexcept>

#include "core/lsc/blob_encoder.h"
#include "core/lsc/block_writer.h"
#include "core/lsc/catalog_writer.h"
#include "core/lsc/file_store.h"
#include "core/lsc/partial_file.h"
#include "core/lsc/salvage.h"
#include "core/lsc/table_records.h"
#include "core/trace/trace.h"

namespace lanescope {

using namespace lsc;

namespace {

bool isStorable(Time time) {
    return kMinTime < time && time < kMaxTime;
}

}  // namespace

class TraceBuilder::Impl {
public:
    explicit Impl(PartialFile partial)
        : Impl(partial, salvage(partial.sections(), partial.sections().end())) {}

    /// With what `message` holds.
    void addRecord(SequenceKey key, const Event& event) {
        const Value value = Value::text(message.bytes());
        blocks.add(key, event, {&value, 1});
    }

    void addCheckpoint(ByteView state) {
        // A program that is idle for days does not grow the file.
        const ContentHash hash = ContentHash::of(asText(state));
        if (file.sections().end() == m_checkpointEnd && hash == m_checkpointHash) return;
        const bool fits = state.size() <= kMaxCheckpointBytes;
        file.tryAppend(SectionType::Checkpoint, fits ? kResumable : 0, fits ? compress(asText(state)) : "");
        m_checkpointEnd = file.sections().end();
        m_checkpointHash = hash;
    }

    void writeIndex() {
        const Index index = buildIndex(file.sections(), blocks.takeBlocks(), file.sections());
        const Trailer trailer{file.sections().end(), index.eventCount(), index.launches.root.count};

        catalog.writeAll();
        FieldPacker packer(file, SectionType::Index);
        encodeIndex(index, blobs.offsets(), [&](std::string_view field) { packer.add(field); });
        packer.flush();
        file.tryAppend(SectionType::End, file.sections().end(),
                       asText(std::as_bytes(std::span(&trailer, 1))));
    }

    PartialFile file;
    CatalogWriter catalog;
    BlockWriter blocks;
    BlobEncoder blobs;
    MessageWriter message;
    /// The names of the kernels, by KernelId, once they are known.
    std::vector<StringId> kernelNames;
    /// Stands in for a time that cannot be stored.
    Time lastStart = 0;

private:
    Impl(PartialFile& partial, Salvage stored)
        : file(std::move(partial)),
          catalog(file, std::move(stored.catalog)),
          blocks(file, catalog, std::move(stored.blocks)),
          blobs(file, std::move(stored.objects)) {}

    std::uint64_t m_checkpointEnd = 0;
    ContentHash m_checkpointHash;
};

std::optional<Checkpoint> readCheckpoint(const std::filesystem::path& path) {
    try {
        const std::optional<SectionFile> file = openAbandoned(path);
        const std::optional<Section> section = file ? findCheckpoint(*file) : std::nullopt;
        if (!section) return std::nullopt;
        CatalogDecoder catalog(file->end());
        file->scan(section->offset, [&](const Section& earlier) {
            if (earlier.header.type == SectionType::Definitions) catalog.read(decompress(earlier.payload));
        });
        const std::string state = decompress(section->payload, kMaxCheckpointBytes);
        return Checkpoint{std::move(catalog).take().info,
                          Bytes(asBytes(state).begin(), asBytes(state).end())};
    } catch (const Error&) {
        return std::nullopt;
    }
}

TraceBuilder::TraceBuilder() : m_impl(std::make_unique<Impl>(PartialFile::scratch())) {
    m_impl->blocks.encodeInBackground();
}

TraceBuilder::TraceBuilder(const std::filesystem::path& output)
    : m_impl(std::make_unique<Impl>(PartialFile::create(output))) {}

TraceBuilder::TraceBuilder(const std::filesystem::path& partial, const std::filesystem::path& output)
    : m_impl(std::make_unique<Impl>(PartialFile::reopen(partial, output))) {}

TraceBuilder::~TraceBuilder() = default;

const std::filesystem::path& TraceBuilder::partialPath() const {
    return m_impl->file.path();
}

CaptureInfo& TraceBuilder::info() {
    return m_impl->catalog.info();
}

StringId TraceBuilder::intern(std::string_view text) {
    return m_impl->catalog.intern(text);
}

const std::string& TraceBuilder::text(StringId id) const {
    return m_impl->catalog.catalog().strings.at(toNumber(id));
}

EnumId TraceBuilder::addEnumeration(const Enumeration& enumeration) {
    return m_impl->catalog.add(enumeration);
}

SignatureId TraceBuilder::addSignature(const Signature& signature) {
    return m_impl->catalog.add(signature);
}

CodeObjectId TraceBuilder::addCodeObject(const CodeObject& codeObject) {
    return m_impl->catalog.add(codeObject);
}

KernelId TraceBuilder::addKernel(const Kernel& kernel) {
    return m_impl->catalog.add(kernel);
}

KernelId TraceBuilder::addDistinctKernel(const Kernel& kernel) {
    const auto id = static_cast<KernelId>(m_impl->catalog.catalog().kernels.size());
    m_impl->catalog.setKernel(id, kernel);
    return id;
}

void TraceBuilder::updateKernel(KernelId id, const Kernel& kernel) {
    Kernel updated = kernel;
    updated.name = m_impl->catalog.catalog().kernels.at(toNumber(id)).name;
    m_impl->catalog.setKernel(id, updated);
}

StackId TraceBuilder::addCallStack(const CallStack& stack) {
    return m_impl->catalog.add(stack);
}

ProgramId TraceBuilder::addProgram(const Program& program) {
    const auto id = static_cast<ProgramId>(m_impl->catalog.catalog().programs.size());
    m_impl->catalog.setProgram(id, program);
    return id;
}

void TraceBuilder::updateProgram(ProgramId id, const Program& program) {
    m_impl->catalog.setProgram(id, program);
}

TrackId TraceBuilder::addTrack(const Track& track) {
    const auto id = static_cast<TrackId>(tracks().size());
    m_impl->catalog.setTrack(id, track);
    return id;
}

void TraceBuilder::updateTrack(TrackId id, const Track& track) {
    m_impl->catalog.setTrack(id, track);
}

std::span<const Track> TraceBuilder::tracks() const {
    return m_impl->catalog.catalog().tracks;
}

void TraceBuilder::addEvent(TrackId track, const Event& event, std::span<const Value> values) {
    if (toNumber(track) >= tracks().size()) throw std::out_of_range("An event's track was never added.");
    if (isStorable(event.start) && isStorable(event.end) && event.start <= event.end &&
        !event.has(EventFlags::Untimed)) {
        m_impl->lastStart = event.start;
        return m_impl->blocks.add(keyOf(track), event, values);
    }
    Event untimed = event;
    untimed.flags |= EventFlags::Untimed;
    if (isStorable(event.start)) m_impl->lastStart = event.start;
    untimed.start = untimed.end = m_impl->lastStart;
    m_impl->blocks.add(keyOf(track), untimed, values);
}

void TraceBuilder::addLaunch(const Launch& launch) {
    const std::vector<Kernel>& kernels = m_impl->catalog.catalog().kernels;
    std::vector<StringId>& names = m_impl->kernelNames;
    while (names.size() < kernels.size()) names.push_back(intern(kernels[names.size()].name));
    m_impl->addRecord(SequenceKey::Launches,
                      encodeLaunch(launch, names.at(toNumber(launch.kernel)), m_impl->message));
}

void TraceBuilder::addDump(const Dump& dump) {
    m_impl->addRecord(SequenceKey::Dumps, encodeDump(dump, m_impl->message));
}

void TraceBuilder::addAllocation(const AllocationLifetime& lifetime) {
    m_impl->addRecord(SequenceKey::Allocations, encodeAllocation(lifetime, m_impl->message));
}

void TraceBuilder::addFlowPoint(const FlowPoint& point) {
    if (isStorable(point.time)) m_impl->blocks.add(SequenceKey::Flows, toRecord(point), {});
}

void TraceBuilder::addSourceFile(const std::string& path, Blob content) {
    m_impl->catalog.addSourceFile(path, content);
}

Blob TraceBuilder::addBlob(ByteView content) {
    BlobWriter writer = beginBlob();
    writer.write(content);
    return writer.finish();
}

BlobWriter TraceBuilder::beginBlob() {
    return BlobWriter(m_impl->blobs);
}

void TraceBuilder::flush(ByteView state) {
    publish();
    m_impl->addCheckpoint(state);
}

void TraceBuilder::publish() {
    m_impl->blocks.flush();
    m_impl->file.storeUnstoredCount();
}

const std::string& TraceBuilder::failure() const {
    return m_impl->file.failure();
}

void TraceBuilder::finish() {
    PartialFile& file = m_impl->file;
    publish();
    // Carrying on from an earlier checkpoint would now drop records for good.
    file.tryAppend(SectionType::Checkpoint, 0, {});
    try {
        if (failure().empty()) m_impl->writeIndex();
    } catch (const Error& error) {
        file.fail(error.what());
    }
    if (!failure().empty()) throw Error(failure());
    file.commit();
}

std::shared_ptr<const Trace> TraceBuilder::finishAndOpen(const std::stop_token& stop,
                                                         const std::function<void(double)>& progress) {
    publish();
    if (!failure().empty()) throw Error(failure());
    SectionFile& sections = m_impl->file.sections();
    Contents contents{m_impl->catalog.takeCatalog(),
                      buildIndex(sections, m_impl->blocks.takeBlocks(), sections, stop, progress),
                      m_impl->blobs.offsets()};
    return std::make_shared<const Trace>(makeFileStore(std::move(sections), std::move(contents)));
}

void TraceBuilder::abandon() {
    m_impl->file.remove();
}

}  // namespace lanescope
