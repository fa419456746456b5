#include "core/lsc/file_store.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "core/lsc/block.h"
#include "core/lsc/index_codec.h"
#include "core/lsc/table_records.h"
#include "core/lsc/wire.h"

namespace lanescope::lsc {
namespace {

using Events = std::vector<Event>;
using DrawItems = std::vector<DrawItem>;
using Children = std::vector<IndexEntry>;

/// Where an event of a page is stored.
struct Origin {
    std::uint16_t slice = 0;
    std::uint16_t index = 0;
};

/// A page that is not simply one whole block.
struct MergedPage {
    Events events;
    std::vector<Origin> origins;
};

/// Where one thread last found a record. It keeps nothing alive.
struct LastLocated {
    std::uint64_t store = 0;
    std::uint64_t page = 0;
    std::weak_ptr<const MergedPage> merged;
    std::uint64_t block = 0;
    std::weak_ptr<const Batch> batch;
};

std::atomic<std::uint64_t> storesMade = 0;

struct ChunkList {
    std::uint64_t size = 0;
    std::vector<std::uint64_t> chunks;
};

enum CacheKind {
    kNode,
    kBlockEvents,
    kBlock,
    kMergedPage,
    kChunkList,
    kChunk,
    kPageSummary,
    kNodeSummary,
    kCacheKinds
};

std::size_t memoryOf(const Events& events) {
    return events.size() * sizeof(Event);
}
std::size_t memoryOf(const DrawItems& items) {
    return items.size() * sizeof(DrawItem);
}
std::size_t memoryOf(const MergedPage& page) {
    return page.events.size() * (sizeof(Event) + sizeof(Origin));
}
std::size_t memoryOf(const Batch& batch) {
    return batch.memory();
}
std::size_t memoryOf(const ChunkList& list) {
    return list.chunks.size() * sizeof(std::uint64_t);
}
std::size_t memoryOf(const std::string& chunk) {
    return chunk.size();
}
std::size_t memoryOf(const Children& children) {
    std::size_t bytes = 0;
    for (const IndexEntry& entry : children) {
        bytes += sizeof entry + entry.packedSummary.size() + entry.slices.capacity() * sizeof(Slice) +
                 entry.rows.capacity() * sizeof(std::uint16_t);
    }
    return bytes;
}

ChunkList decodeChunkList(std::string_view message) {
    constexpr std::uint64_t kMaxChunks = 4 * kMiB;
    ChunkList list;
    ColumnReader steps;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) list.size = field.number();
        if (field.tag() == 2) steps = ColumnReader(field.data());
    }
    require(list.size <= kMaxChunks * kBlobChunkSize);
    list.chunks.resize((list.size + kBlobChunkSize - 1) / kBlobChunkSize);
    std::uint64_t number = 0;
    for (std::uint64_t& chunk : list.chunks) chunk = number += unzigzag(steps.next());
    return list;
}

class FileStore final : public TraceStore {
public:
    FileStore(SectionFile file, Contents contents)
        : m_file(std::move(file)), m_contents(std::move(contents)) {
        m_contents.index.tracks.resize(m_contents.catalog.tracks.size());
    }

    const Catalog& catalog() const override { return m_contents.catalog; }
    const Index& index() const override { return m_contents.index; }

    std::vector<std::string> warnings() const override {
        std::vector<std::string> all = m_contents.warnings;
        if (m_metDamage)
            all.emplace_back("Part of the file is damaged or cannot be read, and what it held is missing.");
        return all;
    }

    std::shared_ptr<const Children> children(const IndexEntry& subtree) const override {
        return orEmpty([&] {
            auto entries = cached<Children>(kNode, subtree.place, [&] {
                const Section node = sectionAt(subtree.place);
                require(node.header.key == subtree.sequence);
                return decodeNode(node.payload, subtree);
            });
            // Another entry may have led here first. Falling levels are what rules out a cycle.
            require(entries->front().level + 1 == subtree.level &&
                    entries->front().sequence == subtree.sequence);
            return entries;
        });
    }

    std::shared_ptr<const Events> events(const IndexEntry& page) const override {
        return orEmpty([&]() -> std::shared_ptr<const Events> {
            if (const Slice& slice = page.slices.front(); page.slices.size() == 1 && slice.first == 0) {
                if (auto whole = blockEvents(slice.block); whole->size() == slice.count) return whole;
            }
            const auto merged = mergedPage(page);
            return {merged, &merged->events};
        });
    }

    std::shared_ptr<const DrawItems> summary(const IndexEntry& entry) const override {
        return orEmpty([&] {
            return cached<DrawItems>(entry.isPage() ? kPageSummary : kNodeSummary, entry.place,
                                     [&] { return unpackSummary(entry); });
        });
    }

    std::shared_ptr<const void> values(const IndexEntry& page, std::size_t index,
                                       std::vector<Value>& into) const override {
        into.clear();
        try {
            auto [batch, at] = locate(page, index);
            for (std::size_t field = 0; field < batch->valueCount(at); ++field)
                into.push_back(batch->value(at, field));
            return std::move(batch);
        } catch (const Error&) {
            m_metDamage = true;
            return nullptr;
        }
    }

    Launch launch(const IndexEntry& page, std::size_t index) const override {
        return tableRecord(page, index, decodeLaunch);
    }
    Dump dump(const IndexEntry& page, std::size_t index) const override {
        return tableRecord(page, index, decodeDump);
    }
    AllocationLifetime allocation(const IndexEntry& page, std::size_t index) const override {
        return tableRecord(page, index, decodeAllocation);
    }

    std::vector<std::uint64_t> chunksOf(Blob blob) const override { return chunkList(blob)->chunks; }

    void readBlob(Blob blob, std::uint64_t offset, std::span<std::byte> into) const override {
        const auto list = chunkList(blob);
        while (!into.empty()) {
            const std::uint64_t number = list->chunks[offset / kBlobChunkSize];
            const std::size_t skip = offset % kBlobChunkSize;
            const std::size_t length = std::min(into.size(), kBlobChunkSize - skip);
            const auto load = [&] { return object(number, SectionType::Chunk, kBlobChunkSize); };
            // A whole chunk is not kept, so that copying a big buffer out does not empty the cache.
            const auto chunk = length == kBlobChunkSize ? std::make_shared<const std::string>(load())
                                                        : cached<std::string>(kChunk, number, load);
            require(skip + length <= chunk->size());
            std::memcpy(into.data(), chunk->data() + skip, length);
            into = into.subspan(length);
            offset += length;
        }
    }

private:
    template <typename Item, typename Load>
    std::shared_ptr<const Item> cached(CacheKind kind, std::uint64_t place, Load load) const {
        if (const auto found = m_cache.find({kind, place}))
            return std::static_pointer_cast<const Item>(found);
        // Damage is remembered too, or every frame would read the section again.
        const Cache::Key damage{kind + kCacheKinds, place};
        require(!m_cache.find(damage));
        try {
            auto item = std::make_shared<const Item>(load());
            m_cache.insert({kind, place}, item, memoryOf(*item));
            return item;
        } catch (const Malformed&) {
            m_cache.insert(damage, std::make_shared<bool>(), 0);
            m_metDamage = true;
            throw;
        } catch (const Error&) {
            m_metDamage = true;
            throw;
        }
    }

    /// Gives an empty list in place of a damaged one.
    template <typename Get>
    auto orEmpty(Get get) const -> decltype(get()) {
        try {
            return get();
        } catch (const Error&) {
            m_metDamage = true;
            return std::make_shared<typename decltype(get())::element_type>();
        }
    }

    Section sectionAt(std::uint64_t offset) const {
        const bool rebuilt = m_contents.overlay && offset >= m_file.end();
        return rebuilt ? m_contents.overlay->read(offset) : m_file.read(offset);
    }

    std::string object(std::uint64_t number, SectionType type, std::size_t limit) const {
        const auto found = m_contents.objects.find(number);
        require(found != m_contents.objects.end());
        const Section section = m_file.read(found->second);
        require(section.header.type == type && section.header.key == number &&
                section.payload.size() >= sizeof(ContentHash));
        return decompress(std::string_view(section.payload).substr(sizeof(ContentHash)), limit);
    }

    std::shared_ptr<const ChunkList> chunkList(Blob blob) const {
        auto list = cached<ChunkList>(kChunkList, blob.number, [&] {
            return decodeChunkList(object(blob.number, SectionType::ChunkList, kMaxSectionBytes));
        });
        require(list->size == blob.size);
        return list;
    }

    std::shared_ptr<const Events> blockEvents(std::uint64_t offset) const {
        return cached<Events>(kBlockEvents, offset,
                              [&] { return Batch::decodeEvents(sectionAt(offset).payload); });
    }

    MergedPage merge(const IndexEntry& page) const {
        std::vector<std::shared_ptr<const Events>> blocks;
        MergedPage merged;
        for (const Slice& slice : page.slices) {
            blocks.push_back(blockEvents(slice.block));
            require(slice.first + slice.count <= blocks.back()->size());
            for (std::uint32_t i = slice.first; i < slice.first + slice.count; ++i)
                merged.origins.push_back(
                    {static_cast<std::uint16_t>(blocks.size() - 1), static_cast<std::uint16_t>(i)});
        }
        const auto eventAt = [&](Origin origin) -> const Event& {
            return (*blocks[origin.slice])[origin.index];
        };
        const auto before = [&](Origin a, Origin b) { return comesBefore(eventAt(a), eventAt(b)); };
        if (!std::ranges::is_sorted(merged.origins, before))
            std::stable_sort(merged.origins.begin(), merged.origins.end(), before);
        merged.events.reserve(merged.origins.size());
        for (const Origin origin : merged.origins) merged.events.push_back(eventAt(origin));
        return merged;
    }

    std::shared_ptr<const MergedPage> mergedPage(const IndexEntry& page) const {
        return cached<MergedPage>(kMergedPage, page.place, [&] { return merge(page); });
    }

    /// The block that holds a page's record, with its values, and the record's index there.
    std::pair<std::shared_ptr<const Batch>, std::size_t> locate(const IndexEntry& page,
                                                                std::size_t index) const {
        // Records are mostly read in order, and threads would queue at the cache for each of them.
        thread_local LastLocated last;
        if (last.store != m_serial || last.page != page.place) last = {m_serial, page.place};
        Origin origin{0, static_cast<std::uint16_t>(page.slices.front().first + index)};
        if (page.slices.size() > 1) {
            auto merged = last.merged.lock();
            if (!merged) last.merged = merged = mergedPage(page);
            require(index < merged->origins.size() && merged->origins[index].slice < page.slices.size());
            origin = merged->origins[index];
        }
        const std::uint64_t offset = page.slices[origin.slice].block;
        auto batch = std::exchange(last.block, offset) == offset ? last.batch.lock() : nullptr;
        if (!batch) {
            last.batch.reset();
            last.batch = batch =
                cached<Batch>(kBlock, offset, [&] { return Batch::decode(sectionAt(offset).payload); });
        }
        require(origin.index < batch->size());
        return {std::move(batch), origin.index};
    }

    template <typename Record>
    Record tableRecord(const IndexEntry& page, std::size_t index,
                       Record (*decode)(const Event&, std::string_view)) const {
        const auto [batch, at] = locate(page, index);
        return decode(batch->events()[at], asText(batch->value(at, 0).bytes));
    }

    std::uint64_t m_serial = ++storesMade;
    SectionFile m_file;
    Contents m_contents;
    Cache& m_cache = *m_contents.cache;
    mutable std::atomic<bool> m_metDamage = false;
};

}  // namespace

std::unique_ptr<const TraceStore> makeFileStore(SectionFile file, Contents contents) {
    return std::make_unique<FileStore>(std::move(file), std::move(contents));
}

}  // namespace lanescope::lsc
