#include "core/lsc/reader.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/lsc/catalog_codec.h"
#include "core/lsc/file_store.h"
#include "core/lsc/salvage.h"

namespace lanescope::lsc {
namespace {

/// Checking a file of this size takes about as long as a window takes to appear.
constexpr std::uint64_t kSmallFile = 256 * kMiB;

/// Reports one stage of opening, and ends it if asked to.
class Stage {
public:
    Stage(const OpenOptions& options, double from, double to) : m_options(options), m_from(from), m_to(to) {}

    void reach(double share) {
        if (m_options.stop.stop_requested()) throw Cancelled();
        if (!m_options.progress || share < m_reported + 0.01) return;
        m_reported = share;
        m_options.progress(m_from + share * (m_to - m_from));
    }
    void reach(std::uint64_t offset, const SectionFile& file) {
        reach(static_cast<double>(offset) / static_cast<double>(file.end()));
    }

private:
    const OpenOptions& m_options;
    double m_from;
    double m_to;
    double m_reported = 0;
};

/// The End section, if the file is finished and (where that is checked) whole.
std::optional<Section> findTrailer(const SectionFile& file, const OpenOptions& options) {
    std::optional<Section> trailer = readEndSection(file);
    // If bytes before it were added or removed, the index's offsets are wrong.
    if (trailer && trailer->header.key != trailer->offset) trailer.reset();
    const bool verify = options.verify == OpenOptions::Verify::Always ||
                        (options.verify == OpenOptions::Verify::SmallFiles && file.end() <= kSmallFile);
    if (!trailer || !verify) return trailer;

    Stage stage(options, 0, 0.1);
    const ScanReport report =
        file.scan(file.end(), [&](const Section& section) { stage.reach(section.offset, file); });
    return report.damagedBytes + report.tailBytes == 0 ? trailer : std::nullopt;
}

std::optional<Contents> loadIndexed(const SectionFile& file, const OpenOptions& options) {
    const std::optional<Section> trailer = findTrailer(file, options);
    if (!trailer) return std::nullopt;
    try {
        Contents contents;
        const Trailer stated = *decodeTrailer(*trailer);
        CatalogDecoder catalog(file.end());
        for (std::uint64_t at = stated.catalogOffset; at != trailer->offset;) {
            if (options.stop.stop_requested()) throw Cancelled();
            const Section section = file.read(at);
            if (section.header.type == SectionType::Definitions) catalog.read(decompress(section.payload));
            if (section.header.type == SectionType::Index)
                decodeIndex(decompress(section.payload), file.end(), contents.index, contents.objects);
            at = section.end();
        }
        contents.catalog = std::move(catalog).take();
        const Index& index = contents.index;
        require(index.eventCount() == stated.eventCount && stated.eventCount <= mostRecordsIn(file.end()) &&
                index.launches.root.count == stated.launchCount &&
                index.tracks.size() <= contents.catalog.tracks.size());
        return contents;
    } catch (const Malformed&) {
        return std::nullopt;
    }
}

void describeDamage(const Salvage& found, Contents& contents) {
    const std::uint64_t damaged = found.report.damagedBytes + (found.trailer ? found.report.tailBytes : 0);
    if (damaged > 0) {
        contents.warnings.push_back(fmt::format(
            "The file is damaged: {} of it could not be read, and the rest is shown.", formatBytes(damaged)));
    }
    if (!found.trailer) {
        contents.warnings.emplace_back(
            "The file ends early, because its recording did not finish or it was cut short; all that is "
            "whole is shown.");
        return;
    }
    const Trailer& stated = *found.trailer;
    const std::uint64_t events = contents.index.eventCount();
    const std::uint64_t launches = contents.index.launches.root.count;
    // Sections that were only added, as a later release may add them, deserve no warning.
    if (damaged == 0 && (found.shrunk || events != stated.eventCount || launches != stated.launchCount))
        contents.warnings.emplace_back("The file is damaged: whole parts of it are missing or repeated.");
    if (events < stated.eventCount)
        contents.catalog.info.losses["in damaged parts of the file"] = stated.eventCount - events;
    if (launches < stated.launchCount) {
        contents.warnings.push_back(
            fmt::format("The damage took {}, so later launches have lower numbers than they had.",
                        formatCount(stated.launchCount - launches, "launch", "launches")));
    }
}

Contents rebuild(const SectionFile& file, const OpenOptions& options) {
    Stage scanning(options, 0.1, 0.6);
    Salvage found = salvage(file, file.end(), [&](std::uint64_t offset) { scanning.reach(offset, file); });

    Contents contents{std::move(found.catalog), {}, std::move(found.objects.offsets)};
    const auto overlay = std::make_shared<SectionFile>(RandomAccessFile::scratch(), file.end());
    contents.overlay = overlay;
    Stage indexing(options, 0.6, 1);
    contents.index =
        buildIndex(file, found.blocks, *overlay, options.stop, [&](double share) { indexing.reach(share); });
    describeDamage(found, contents);
    return contents;
}

}  // namespace

bool isLsc(const RandomAccessFile& file) {
    return readFileStart(file).has_value();
}

std::unique_ptr<const TraceStore> readLsc(RandomAccessFile file, const OpenOptions& options) {
    const FileStart start = readFileStart(file).value_or(FileStart{});
    if (start.version > kVersion) {
        throw Error(
            fmt::format("Cannot read {}: it has format version {}, which is newer than this Lanescope reads "
                        "(version {}); update Lanescope to open it.",
                        file.description(), start.version, kVersion));
    }
    SectionFile sections(std::move(file));
    std::optional<Contents> contents = loadIndexed(sections, options);
    if (!contents) contents = rebuild(sections, options);
    if (start.damaged)
        contents->warnings.emplace_back("The file is damaged in its first bytes, which hold no records.");
    addUnstoredCount(contents->catalog.info, readUnstoredCount(sections));
    return makeFileStore(std::move(sections), std::move(*contents));
}

}  // namespace lanescope::lsc
