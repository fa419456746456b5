#include "core/lsc/catalog_writer.h"

#include <algorithm>

namespace lanescope::lsc {
namespace {

/// Names stop well short of the limit, and leave room for the definitions that have no placeholder.
constexpr std::size_t kMaxFootprintForNames = kMaxCatalogBytes / 2;
constexpr std::string_view kTooManyNames = "(too many names)";
constexpr std::string_view kTooManyNamesWarning =
    "There are more different names than a capture can hold, and the later ones are shown as one.";

ContentHash hashOf(DefinitionKind kind, std::string_view body) {
    return ContentHash::of(body, toNumber(kind));
}

[[noreturn]] void refuseDefinition() {
    throw Error("There are more tracks, kernels or signatures, or larger ones, than a capture can hold.");
}

}  // namespace

void FieldPacker::add(std::string_view field) {
    m_fields.append(field);
    if (m_fields.size() >= kMiB) flush();
}

void FieldPacker::flush() {
    if (!m_fields.empty()) m_file.tryAppend(m_type, 0, compress(m_fields));
    m_fields.clear();
}

CatalogWriter::CatalogWriter(PartialFile& file, Catalog stored)
    : m_catalog(std::move(stored)), m_packer(file, SectionType::Definitions) {
    m_ids.emplace(hashOf(DefinitionKind::String, {}), toNumber(StringId::Empty));
    forEachDefinition(m_catalog, [&](const Definition& definition) {
        m_ids.emplace(hashOf(definition.kind, definition.body), definition.id);
        m_footprint += definition.footprint;
    });
}

void CatalogWriter::store(const Definition& definition) {
    if (definition.body.size() > kMaxRecordBytes || m_footprint + definition.footprint > kMaxCatalogBytes)
        refuseDefinition();
    m_footprint += definition.footprint;
    m_packer.add(definition.encode());
}

std::uint32_t CatalogWriter::findOrStore(Definition definition, std::uint32_t nextId) {
    const ContentHash hash = hashOf(definition.kind, definition.body);
    if (const auto known = m_ids.find(hash); known != m_ids.end()) return known->second;
    definition.id = nextId;
    store(definition);
    m_ids.emplace(hash, nextId);
    return nextId;
}

StringId CatalogWriter::intern(std::string_view text) {
    text = text.substr(0, kMaxRecordBytes);
    if (const auto known = m_ids.find(hashOf(DefinitionKind::String, text)); known != m_ids.end())
        return StringId{known->second};
    if (m_footprint > kMaxFootprintForNames) {
        text = kTooManyNames;
        std::vector<std::string>& warnings = m_catalog.info.warnings;
        if (std::ranges::count(warnings, kTooManyNamesWarning) == 0)
            warnings.emplace_back(kTooManyNamesWarning);
    }
    return StringId{addOnce(m_catalog.strings, std::string(text))};
}

template <typename Item>
void CatalogWriter::set(std::vector<Item>& items, std::uint32_t id, const Item& item) {
    const bool isNew = id == items.size();
    if (!isNew && items.at(id) == item) return;
    Definition definition = define(item);
    definition.id = id;
    store(definition);
    if (isNew) {
        items.push_back(item);
    } else {
        m_footprint -= define(std::exchange(items[id], item)).footprint;
    }
}

void CatalogWriter::setKernel(KernelId id, const Kernel& kernel) {
    set(m_catalog.kernels, toNumber(id), kernel);
}

void CatalogWriter::setProgram(ProgramId id, const Program& program) {
    set(m_catalog.programs, toNumber(id), program);
}

void CatalogWriter::setTrack(TrackId id, const Track& track) {
    if (toNumber(id) >= kMaxTracks) refuseDefinition();
    set(m_catalog.tracks, toNumber(id), track);
}

void CatalogWriter::addSourceFile(const std::string& path, Blob content) {
    const auto known = m_catalog.sourceFiles.find(path);
    if (known != m_catalog.sourceFiles.end() && known->second == content) return;
    store(define(path, content));
    m_catalog.sourceFiles[path] = content;
}

void CatalogWriter::flush() {
    if (std::string info = define(m_catalog.info).encode(); info != m_storedInfo) {
        m_packer.add(info);
        m_storedInfo = std::move(info);
    }
    m_packer.flush();
}

void CatalogWriter::writeAll() {
    forEachDefinition(m_catalog, [&](const Definition& definition) { m_packer.add(definition.encode()); });
    m_packer.flush();
}

}  // namespace lanescope::lsc
