#pragma once

// The definitions that make up a Catalog, as they are stored.

#include <functional>
#include <string>
#include <string_view>

#include "core/trace/catalog.h"

namespace lanescope::lsc {

/// The field of a definitions message in which each kind is stored.
enum class DefinitionKind : std::uint32_t {
    Info = 1,
    String,
    Enumeration,
    Signature,
    CodeObject,
    Kernel,
    Track,
    SourceFile,
    Program,
    CallStack,
};

struct Definition {
    DefinitionKind kind = DefinitionKind::Info;
    std::uint32_t id = 0;
    std::string body;
    /// About how much memory it takes in a Catalog.
    std::size_t footprint = 0;

    /// Its bytes in a definitions message.
    std::string encode() const;
};

/// Each leaves `id` at 0.
Definition define(const CaptureInfo& info);
Definition define(const std::string& text);
Definition define(const Enumeration& enumeration);
Definition define(const Signature& signature);
Definition define(const CodeObject& codeObject);
Definition define(const Kernel& kernel);
Definition define(const Program& program);
Definition define(const CallStack& stack);
Definition define(const Track& track);
Definition define(const std::string& path, Blob content);

void forEachDefinition(const Catalog& catalog, const std::function<void(const Definition&)>& visit);

/// Fills a Catalog from definitions messages. A later definition replaces an earlier one of the same id.
class CatalogDecoder {
public:
    /// The file's size bounds how many definitions damage can have taken from it.
    explicit CatalogDecoder(std::uint64_t fileSize) : m_placeholdersLeft(fileSize) {}

    /// Throws Malformed, or Error past kMaxCatalogBytes.
    void read(std::string_view message);
    /// For a file that grows.
    void addFileSize(std::uint64_t bytes) { m_placeholdersLeft += bytes; }
    Catalog take() &&;

private:
    void apply(DefinitionKind kind, std::uint32_t id, std::string_view body);
    template <typename Item>
    void put(std::vector<Item>& items, std::uint32_t id, Item item, const Item& lost = {});
    void charge(std::size_t bytes);

    Catalog m_catalog;
    std::size_t m_footprint = 0;
    std::uint64_t m_placeholdersLeft;
};

}  // namespace lanescope::lsc
