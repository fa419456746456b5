#include "capture/guest/nan_watch.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "capture/guest/handle.h"
#include "capture/guest/process.h"
#include "capture/spool/blob_file.h"
#include "capture/spool/guest.h"
#include "core/base/content_hash.h"
#include "core/base/error.h"
#include "core/numbers/non_finite.h"

namespace lanescope::guest {
namespace {

using spool::PointerType;
using spool::PointerTypes;

constexpr std::size_t kWord = sizeof(std::uint64_t);

PointerTypes askCollector(std::uint32_t kernel, ByteView arguments) {
    constexpr Time kPatience = 120'000'000'000;
    const std::string& folder = spool::recording()->folder;
    // An empty blob holds the name until the answer takes its place.
    const spool::BlobId id = spool::storeBlob(folder, {});
    const std::string path = spool::blobPath(folder, id);
    const bool isAsked =
        id != spool::BlobId::None &&
        spool::store(spool::TypeQuestionRecord{kernel, Bytes(arguments.begin(), arguments.end()), id});
    for (const Time start = spool::now();
         isAsked && spool::now() - start < kPatience && spool::isCollectorAlive(folder); ::usleep(1000)) {
        const UniqueFd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
        Bytes answer(std::max<off_t>(::lseek(file.get(), 0, SEEK_END), 0));
        if (answer.empty() || ::pread(file.get(), answer.data(), answer.size(), 0) != std::ssize(answer))
            continue;
        ::unlink(path.c_str());
        PointerTypes types;
        if (ByteView bytes = answer; spool::decode(bytes, types)) return types;
    }
    throw Error("the collector did not tell the types of its arguments");
}

const PointerTypes& typesOf(std::uint32_t kernel, ByteView arguments) {
    // No kernel's number is given twice, not even in a forked child.
    auto& known = immortal<std::map<std::uint32_t, PointerTypes>>();
    const auto found = known.find(kernel);
    if (found != known.end()) return found->second;
    const PointerTypes& types = known.emplace(kernel, askCollector(kernel, arguments)).first->second;
    static constinit bool warned = false;
    const auto isUnknown = [](const auto& entry) { return !entry.second.isKnown; };
    if (!types.rest.isKnown && std::ranges::any_of(types.arguments, isUnknown) &&
        !std::exchange(warned, true))
        warn("--dump-on-nan passed over buffers whose types are unknown; name their type with --dtype.");
    return types;
}

/// The flags of a chunk in which the range may hold a NaN or an infinity. Nothing if they cannot tell.
std::optional<std::uint32_t> flagsFor(const TypedRange& range) {
    std::uint32_t flags = 0;
    for (const Component& part : range.type.components) {
        if (!isFloating(part.scalar)) continue;
        const std::uint32_t size = sizeOf(part.scalar);
        if (size == 1 || (range.origin + part.offset) % size != 0 || range.type.size % size != 0)
            return std::nullopt;
        flags |= size == 8                     ? ChunkSurvey::Double
                 : size == 4                   ? ChunkSurvey::Float
                 : part.scalar == Scalar::Half ? ChunkSurvey::Half
                                               : ChunkSurvey::BFloat16;
    }
    return flags;
}

void visitPieces(const NanWatch::Input& input, const RegionContents& after, const TypedRange& range,
                 bool onlyChanged, const PieceVisitor& visit) {
    const RegionContents& before = input.contents;
    const std::optional<std::uint32_t> flags = flagsFor(range);
    const auto mayHold = [&](const RegionContents& contents, std::uint64_t chunk) {
        return !flags || contents.mayHold(chunk, *flags);
    };
    const auto isWanted = [&](std::uint64_t chunk) {
        const ChunkSurvey* old = before.surveyOf(chunk);
        const ChunkSurvey* now = after.surveyOf(chunk);
        const bool isSame = old && now && old->hash == now->hash;
        return chunk < chunksIn(range.end) && !(onlyChanged && isSame) &&
               (mayHold(before, chunk) || mayHold(after, chunk));
    };
    RegionContents::Reader oldReader(before, isWanted);
    RegionContents::Reader newReader(after, isWanted);
    const Bytes zeros(input.isKept ? 0 : kBlobChunkSize);
    for (std::uint64_t chunk = range.begin / kBlobChunkSize; chunk < chunksIn(range.end); ++chunk) {
        if (!isWanted(chunk)) continue;
        const ByteView now = newReader.chunk(chunk);
        // With no copy, all that is known of the input is whether it was free of such values.
        const ByteView old = input.isKept             ? oldReader.chunk(chunk)
                             : mayHold(before, chunk) ? now
                                                      : ByteView(zeros).first(now.size());
        if (onlyChanged && std::memcmp(old.data(), now.data(), now.size()) == 0) continue;
        const std::uint64_t start = chunk * kBlobChunkSize;
        const std::uint64_t skipped = std::max(range.begin, start) - start;
        const std::uint64_t size = std::min<std::uint64_t>(range.end - start, now.size()) - skipped;
        if (!visit(start + skipped, old.subspan(skipped, size), now.subspan(skipped, size))) return;
    }
}

}  // namespace

NanWatch::NanWatch(std::uint32_t kernel, ByteView arguments)
    : m_types(typesOf(kernel, arguments)), m_arguments(arguments.begin(), arguments.end()) {}

bool NanWatch::mayHaveFloats() const {
    const auto hasFloats = [](const PointerType& it) { return it.isKnown && it.type.hasFloats(); };
    const auto inEntry = [&](const auto& entry) { return hasFloats(entry.second); };
    return hasFloats(m_types.rest) || std::ranges::any_of(m_types.arguments, inEntry) ||
           std::ranges::any_of(m_types.variables, inEntry);
}

bool NanWatch::hasInput() const {
    return std::ranges::all_of(m_inputs, &Input::isKept);
}

void NanWatch::keepInput(DumpTarget& target, Reach& reach) {
    const auto memory = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
    std::uint64_t hostRoom = memory / 4;
    for (std::size_t i = 0; i < reach.regions().size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
        RegionContents contents(target, reach.regions()[i], reach.addresses());
        const bool isKept = contents.keep(hostRoom);
        if (!isKept && !contents.surveyOf(0))
            throw Error("there was no room to keep its input, and the device cannot scan it");
        const auto isWanted = [&](std::uint64_t chunk) { return contents.mayHoldPointers(chunk); };
        RegionContents::Reader reader(contents, isWanted);
        for (std::uint64_t chunk = 0; chunk < contents.chunkCount(); ++chunk) {
            if (isWanted(chunk)) reach.scan(reader.chunk(chunk), kWord);
        }
        m_inputs.push_back({contents, reach.pointersInto(contents.region()), isKept});
    }
}

bool NanWatch::wroteNonFinite(DumpTarget& target) const {
    std::vector<TypedRange> ranges;
    std::vector<bool> isListed(m_inputs.size());
    const auto add = [&](std::size_t region, std::uint64_t origin, const PointerType& it) {
        isListed[region] = true;
        ranges.push_back({region, origin, 0, m_inputs[region].contents.region().size,
                          it.isKnown ? it.type : ElementType{}, it.isAssumed});
    };
    Bytes values = m_arguments;
    for (std::uint32_t at = 0; at + kWord <= values.size(); ++at) {
        const auto typed = m_types.arguments.find(at);
        if (typed == m_types.arguments.end() && at % kWord != 0) continue;
        const auto word = valueAt<std::uint64_t>(&m_arguments[at]);
        const auto found = std::ranges::find_if(m_inputs, [&](const Input& input) {
            const spool::DumpedRegion& region = input.contents.region();
            return word - region.address < (isNamedByHandle(region.kind) ? 1 : region.size);
        });
        if (found == m_inputs.end()) continue;
        add(static_cast<std::size_t>(found - m_inputs.begin()), word - found->contents.region().address,
            typed != m_types.arguments.end() ? typed->second : m_types.rest);
        std::fill_n(&values[at], kWord, std::byte{0});
    }
    for (std::size_t i = 0; i < m_inputs.size(); ++i) {
        const std::string& name = m_inputs[i].contents.region().name;
        const auto typed = m_types.variables.find(name);
        if (!isListed[i])
            add(i, 0,
                typed != m_types.variables.end() ? typed->second
                : name.empty()                   ? m_types.rest
                                                 : PointerType{});
    }
    divideRegions(ranges);

    std::map<std::size_t, RegionContents> outputs;
    const auto write = findNonFiniteWrite(
        ranges, values, [&](const TypedRange& range, bool onlyChanged, const PieceVisitor& visit) {
            const Input& input = m_inputs[range.region];
            const auto output =
                outputs.try_emplace(range.region, target, input.contents.region(), AddressRange{}).first;
            visitPieces(input, output->second, range, onlyChanged, visit);
        });
    return write && !write->wasGiven &&
           (!m_types.allowsInfinities || finitenessOf(write->scalar, write->bits) == Finiteness::NaN);
}

}  // namespace lanescope::guest
