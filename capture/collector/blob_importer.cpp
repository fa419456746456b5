#include "capture/collector/blob_importer.h"

#include <algorithm>
#include <filesystem>

#include "capture/collector/input_file.h"
#include "capture/spool/codec.h"
#include "core/base/content_hash.h"
#include "core/base/error.h"
#include "core/debuginfo/debug_info.h"

namespace lanescope::collector {
namespace {

constexpr std::uint64_t kMaxCodeObjectBytes = std::uint64_t{4} << 30;
constexpr std::uint64_t kMaxSourceBytes = 16U << 20;

}  // namespace

std::optional<Bytes> BlobImporter::take(spool::BlobId id) {
    m_spent.push_back(id);
    return InputFile(spool::blobPath(m_folder, id)).readAll(kMaxCodeObjectBytes);
}

std::optional<Blob> BlobImporter::import(spool::BlobId id, bool withSourceFiles) {
    if (const auto known = m_imported.find(id); known != m_imported.end()) return known->second;
    const std::optional<Bytes> image = take(id);
    if (!image) return std::nullopt;
    if (withSourceFiles) importSourceFiles(*image);
    return m_imported[id] = m_sink->builder.addBlob(*image);
}

void BlobImporter::importSourceFiles(ByteView image) {
    std::vector<std::string> paths;
    try {
        const ElfFile elf(image);
        paths = DebugInfo(elf).sourceFiles();
    } catch (const Error&) {
        return;
    }
    const std::vector<std::string>& command = m_sink->builder.info().command;
    const auto programFolder = std::filesystem::path(command.empty() ? "" : command.front()).parent_path();
    for (const std::string& path : paths) {
        if (!m_sourceFiles.insert(path).second) continue;
        // A program that names its sources by relative paths can be moved together with them.
        std::optional<Bytes> text = InputFile(programFolder / path).readAll(kMaxSourceBytes);
        if (!text) text = InputFile(path).readAll(kMaxSourceBytes);
        if (text && std::ranges::find(*text, std::byte{0}) == text->end()) {
            m_sink->builder.addSourceFile(path, m_sink->builder.addBlob(*text));
        }
    }
}

std::optional<std::vector<spool::DumpedRegion>> BlobImporter::readRegions(spool::BlobId id) {
    const std::optional<Bytes> stored = take(id);
    ByteView bytes = stored ? ByteView(*stored) : ByteView();
    std::vector<spool::DumpedRegion> regions;
    if (!spool::decode(bytes, regions)) return std::nullopt;
    return regions;
}

std::optional<std::vector<Blob>> BlobImporter::importContents(
    spool::BlobId id, const std::vector<spool::DumpedRegion>& regions) {
    InputFile file(spool::blobPath(m_folder, id));
    m_spent.push_back(id);
    m_spentBytes += file.size();
    Bytes buffer(std::min<std::uint64_t>(file.size(), kBlobChunkSize));
    std::vector<Blob> blobs;
    for (const spool::DumpedRegion& region : regions) {
        BlobWriter writer = m_sink->builder.beginBlob();
        for (std::uint64_t left = region.size; left > 0;) {
            const std::size_t size = std::min<std::uint64_t>(left, kBlobChunkSize);
            spool::ChunkHead head;
            if (!file.read(std::as_writable_bytes(std::span(&head, 1)))) return std::nullopt;
            if (head.follows != 0) {
                if (size > buffer.size() || !file.read({buffer.data(), size})) return std::nullopt;
                writer.write({buffer.data(), size});
            } else if (!writer.repeat({head.hashLow, head.hashHigh}, size)) {
                return std::nullopt;
            }
            left -= size;
        }
        blobs.push_back(writer.finish());
    }
    return blobs;
}

void BlobImporter::removeSpent() {
    for (const spool::BlobId id : m_spent) ::unlink(spool::blobPath(m_folder, id).c_str());
    m_spent.clear();
    m_spentBytes = 0;
}

}  // namespace lanescope::collector
