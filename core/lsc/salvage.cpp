#include "core/lsc/salvage.h"

#include <cstring>

#include "core/lsc/catalog_codec.h"

namespace lanescope::lsc {
namespace {

void addBlock(const Section& section, BlockLists& blocks) {
    const SequenceKey key{section.header.key};
    if (key > kLastSequenceKey) return;
    require(!isTrack(key) || toNumber(key) < kMaxTracks);
    // Unpacking the values too shows now, rather than while sorting, whether they are well formed.
    const BlockInfo block = BlockInfo::of(section.offset, Batch::decode(section.payload).events());
    blocks[key].push_back(block);
}

void addObject(const Section& section, Objects& objects) {
    ContentHash hash;
    require(section.payload.size() >= sizeof hash);
    std::memcpy(&hash, section.payload.data(), sizeof hash);
    objects.offsets[section.header.key] = section.offset;
    objects.numbers[hash] = section.header.key;
}

}  // namespace

Salvage salvage(const SectionFile& file, std::uint64_t end,
                const std::function<void(std::uint64_t)>& reached) {
    Salvage found;
    CatalogDecoder catalog(end);
    std::uint64_t malformedBytes = 0;
    found.report = file.scan(end, [&](const Section& section) {
        if (reached) reached(section.offset);
        try {
            switch (section.header.type) {
            case SectionType::Definitions: catalog.read(decompress(section.payload)); break;
            case SectionType::Block: addBlock(section, found.blocks); break;
            case SectionType::Chunk:
            case SectionType::ChunkList: addObject(section, found.objects); break;
            case SectionType::End:
                found.trailer = decodeTrailer(section);
                found.shrunk = section.offset < section.header.key;
                break;
            default: break;
            }
        } catch (const Malformed&) {
            malformedBytes += section.end() - section.offset;
        }
    });
    found.report.damagedBytes += malformedBytes;
    found.catalog = std::move(catalog).take();

    // Events whose track was defined in a damaged part get a track with no name.
    std::vector<Track>& tracks = found.catalog.tracks;
    for (const auto& [key, blocks] : found.blocks) {
        if (isTrack(key) && toNumber(key) >= tracks.size()) tracks.resize(toNumber(key) + 1);
    }
    return found;
}

std::optional<Trailer> decodeTrailer(const Section& section) {
    Trailer trailer;
    if (section.header.type != SectionType::End || section.payload.size() != sizeof trailer)
        return std::nullopt;
    std::memcpy(&trailer, section.payload.data(), sizeof trailer);
    return trailer;
}

std::optional<Section> readEndSection(const SectionFile& file) {
    std::optional<Section> last = file.tryRead(file.end() - sizeof(SectionHeader) - sizeof(Trailer));
    if (last && !decodeTrailer(*last)) last.reset();
    return last;
}

std::uint64_t readUnstoredCount(const SectionFile& file) {
    const std::optional<Section> section = file.tryRead(kFileHeaderSize);
    return section && section->header.type == SectionType::Loss ? section->header.key : 0;
}

void addUnstoredCount(CaptureInfo& info, std::uint64_t count) {
    if (count > 0) info.losses["not stored because the disk was full or failed"] = count;
}

}  // namespace lanescope::lsc
