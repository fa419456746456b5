#include "core/replay/output_comparison.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/replay/argument_names.h"

namespace lanescope::replaying {
namespace {

using Verdict = ReplayResult::Verdict;

constexpr std::size_t kWordsShown = 8;

/// `offset` is that of both pieces in their region, and a multiple of the word size.
void addWords(RegionDifference& difference, std::uint64_t offset, ByteView recorded, ByteView replayed) {
    for (std::size_t at = 0; at < recorded.size(); at += sizeof(std::uint32_t)) {
        const std::size_t size = std::min(sizeof(std::uint32_t), recorded.size() - at);
        RegionDifference::Word word{.offset = offset + at};
        std::memcpy(&word.recorded, &recorded[at], size);
        std::memcpy(&word.replayed, &replayed[at], size);
        if (word.recorded == word.replayed) continue;
        for (std::size_t i = at; i < at + size; ++i) difference.differingBytes += recorded[i] != replayed[i];
        if (difference.firstWords.size() < kWordsShown) difference.firstWords.push_back(word);
    }
}

class Comparison {
public:
    Comparison(const SavedLaunch& saved, const ReplayOptions& options) : m_saved(saved), m_options(options) {}

    void addRegion(std::size_t region, const OutputReader& read, const std::stop_token& stop) {
        const DumpRegion& saved = m_saved.regions[region];
        RegionDifference difference{.allocation = saved.allocation};
        std::map<const LaunchBuffer*, ElementComparer> comparers;
        forEachPiece(
            m_saved, saved.after.value_or(Blob{}), stop, [&](std::uint64_t offset, ByteView recorded) {
                const std::optional<ByteView> replayed = read(region, offset, recorded.size());
                if (!replayed || std::memcmp(recorded.data(), replayed->data(), recorded.size()) == 0) return;
                addWords(difference, offset, recorded, *replayed);
                for (std::uint64_t at = 0; at < recorded.size();) {
                    const LaunchBuffer& buffer = *bufferAt(buffers(), region, offset + at);
                    const std::uint64_t size = std::min(buffer.range.end - offset, recorded.size()) - at;
                    comparers.try_emplace(&buffer, buffer, m_options.tolerance)
                        .first->second.add(offset + at, recorded.subspan(at, size),
                                           replayed->subspan(at, size));
                    at += size;
                }
            });
        for (const auto& [buffer, comparer] : comparers) {
            const ElementDifferences& elements = comparer.result();
            result.tolerated += elements.tolerated;
            result.absoluteError = std::max(result.absoluteError, elements.absoluteError);
            result.relativeError = std::max(result.relativeError, elements.relativeError);
            if (elements.count > 0)
                difference.buffers.push_back(
                    {buffer->name, buffer->title, buffer->range.type.name, elements});
        }
        if (difference.buffers.empty()) return;
        difference.name = nameRegion(m_arguments.value(), difference.allocation);
        result.differences.push_back(std::move(difference));
    }

    ReplayResult result;

private:
    const std::vector<LaunchBuffer>& buffers() {
        if (m_arguments) return m_buffers;
        m_buffers =
            listBuffers(m_saved.launch, m_arguments.emplace(m_saved.readArguments()), m_saved.kernel.name,
                        m_saved.regions, NamedTypes(m_saved.capture, m_options.types));
        // A tolerance must not rest on a guess.
        for (LaunchBuffer& buffer : m_buffers) {
            if (m_options.tolerance && buffer.typeSource == TypeSource::Guessed) buffer.range.type = {};
        }
        return m_buffers;
    }

    const SavedLaunch& m_saved;
    const ReplayOptions& m_options;
    std::optional<LaunchArguments> m_arguments;
    std::vector<LaunchBuffer> m_buffers;
};

}  // namespace

std::optional<std::string> partlySaved(const SavedLaunch& saved) {
    const auto window =
        std::ranges::find_if(saved.regions, [](const DumpRegion& it) { return it.wholeSize != 0; });
    if (window == saved.regions.end()) return std::nullopt;
    return fmt::format("only part of {} fitted in the --dump-budget",
                       nameRegion(saved.readArguments(), window->allocation));
}

ReplayResult compareOutput(const SavedLaunch& saved, const ReplayOptions& options, const OutputReader& read,
                           std::optional<std::string> missingInput, const std::stop_token& stop) {
    if (!saved.finished && !saved.regions.empty())
        return {.message =
                    "The launch ran to its end, but the recording holds no output to compare it with."};
    Comparison comparison(saved, options);
    for (std::size_t region = 0; region < saved.regions.size(); ++region)
        comparison.addRegion(region, read, stop);

    ReplayResult& result = comparison.result;
    const std::size_t count = result.differences.size();
    result.matches = count == 0;
    if (count == 0) {
        result.verdict = Verdict::Matches;
        result.message =
            result.tolerated == 0
                ? "The launch reproduced its recorded output, bit for bit."
                : fmt::format(
                      "The launch reproduced its recorded output within the tolerance; {} by up to {:.3g}.",
                      formatCount(result.tolerated, "value differs", "values differ"), result.absoluteError);
        return result;
    }
    const std::string where = result.differences.front().name +
                              (count == 1 ? "" : " and " + formatCount(count - 1, "other region"));
    if (!missingInput) missingInput = partlySaved(saved);
    if (missingInput)
        return {.message =
                    fmt::format("The output in {} cannot be reproduced because {}.", where, *missingInput)};
    result.verdict = Verdict::Differs;
    result.message = fmt::format("The launch did not reproduce its recorded output in {}.", where);
    return result;
}

}  // namespace lanescope::replaying
