#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "core/lsc/catalog_codec.h"
#include "core/lsc/partial_file.h"
#include "core/lsc/wire.h"

namespace lanescope::lsc {

/// Packs the fields of one long message into as many sections as they need.
class FieldPacker {
public:
    FieldPacker(PartialFile& file, SectionType type) : m_file(file), m_type(type) {}

    void add(std::string_view field);
    void flush();

private:
    PartialFile& m_file;
    SectionType m_type;
    std::string m_fields;
};

/// Gives definitions their ids, and stores each before the records that use it.
/// Past the format's limits, a name becomes a placeholder and any other definition throws Error.
class CatalogWriter {
public:
    /// `stored` is what the file already holds.
    CatalogWriter(PartialFile& file, Catalog stored);

    const Catalog& catalog() const { return m_catalog; }
    Catalog takeCatalog() { return std::move(m_catalog); }
    CaptureInfo& info() { return m_catalog.info; }

    StringId intern(std::string_view text);
    EnumId add(const Enumeration& enumeration) {
        return EnumId{addOnce(m_catalog.enumerations, enumeration)};
    }
    SignatureId add(const Signature& signature) {
        return SignatureId{addOnce(m_catalog.signatures, signature)};
    }
    CodeObjectId add(const CodeObject& code) { return CodeObjectId{addOnce(m_catalog.codeObjects, code)}; }
    KernelId add(const Kernel& kernel) { return KernelId{addOnce(m_catalog.kernels, kernel)}; }
    StackId add(const CallStack& stack) { return StackId{addOnce(m_catalog.stacks, stack)}; }
    // `id` is one that was given out, or the next one.
    void setKernel(KernelId id, const Kernel& kernel);
    void setProgram(ProgramId id, const Program& program);
    void setTrack(TrackId id, const Track& track);
    void addSourceFile(const std::string& path, Blob content);

    /// Stores what is new, and the capture's information if it has changed.
    void flush();
    /// Stores everything again, in one place.
    void writeAll();

private:
    template <typename Item>
    std::uint32_t addOnce(std::vector<Item>& items, const Item& item) {
        const std::uint32_t id = findOrStore(define(item), static_cast<std::uint32_t>(items.size()));
        if (id == items.size()) items.push_back(item);
        return id;
    }
    template <typename Item>
    void set(std::vector<Item>& items, std::uint32_t id, const Item& item);
    std::uint32_t findOrStore(Definition definition, std::uint32_t nextId);
    void store(const Definition& definition);

    Catalog m_catalog;
    FieldPacker m_packer;
    std::unordered_map<ContentHash, std::uint32_t, ContentHash::Hasher> m_ids;
    std::string m_storedInfo;
    std::size_t m_footprint = 0;
};

}  // namespace lanescope::lsc
