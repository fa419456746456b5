#include "core/checks/nan_finder.h"

#include <fmt/format.h>

#include "core/checks/lifetimes.h"

namespace lanescope::checks {
namespace {

using Way = NanCheck::Origin::Way;

/// The NaN or infinity that the word at an offset is, or is part of, once the launch has ended.
std::optional<NonFiniteWrite> valueAt(const LaunchBuffer& buffer, std::uint64_t offset,
                                      const NanCheck::Origin& origin,
                                      const std::function<std::uint64_t(std::uint64_t, std::uint32_t)>& read,
                                      std::uint64_t regionSize) {
    const bool isTyped = buffer.typeSource == TypeSource::Declared;
    // An integer may have the bits of any constant.
    if (!isTyped && origin.way != Way::Computed) return std::nullopt;
    const ElementType type = isTyped ? buffer.range.type : ElementType::of(origin.scalar);
    for (const std::uint64_t at : {offset, offset + 2}) {
        const std::uint64_t within =
            (at % type.size + type.size - buffer.range.origin % type.size) % type.size;
        const Component* part = type.componentAt(within);
        const std::uint64_t start = part != nullptr ? at - (within - part->offset) : regionSize;
        if (start >= regionSize || start + sizeOf(part->scalar) > regionSize) continue;
        const std::uint64_t bits = read(start, sizeOf(part->scalar));
        if (finitenessOf(part->scalar, bits) != Finiteness::Finite)
            return NonFiniteWrite{0, start, part->scalar, bits, 1};
    }
    return std::nullopt;
}

std::string describeOrigin(const NanCheck::Origin& origin, const Reporter& reporter, const Finding& finding) {
    const std::string lane = reporter.nameOf(origin.place);
    if (origin.way == Way::Constant)
        return fmt::format("It is a constant of the code, which {} stored.", lane);
    const std::string mnemonic = finding.instruction.substr(0, finding.instruction.find(' '));
    if (origin.way == Way::Chosen || origin.operandCount == 0)
        return fmt::format("It arose in {}, at {}.", lane, mnemonic);
    return fmt::format("It arose in {}, where {} was given {:g}.", lane, mnemonic,
                       fmt::join(std::span(origin.operands).first(origin.operandCount), ", "));
}

}  // namespace

NanFinder::NanFinder(const DumpedLaunch& dumped, Results& results, std::stop_token stop)
    : m_dumped(dumped), m_results(results), m_stop(std::move(stop)), m_arguments(dumped.launch.arguments) {
    for (const LaunchBuffer& buffer : dumped.buffers) {
        if (buffer.argument)
            std::fill_n(&m_arguments[buffer.argumentOffset], sizeof(std::uint64_t), std::byte{0});
        const DumpRegion& region = dumped.regionOf(buffer);
        if (buffer.typeSource >= TypeSource::Assumed) {
            m_ranges.push_back(buffer.range);
            m_buffers.push_back(&buffer);
        } else if (region.after != region.before && !region.allocation.name.starts_with("__")) {
            m_changesUntyped = true;
        }
    }
    if (!dumped.hasOutput()) return;
    m_write = findNonFiniteWrite(m_ranges, m_arguments, reader());
    results.countScanned();
}

PieceReader NanFinder::reader() const {
    return [this](const TypedRange& range, bool onlyChanged, const PieceVisitor& visit) {
        forEachPiece(*m_dumped.trace, m_dumped.regions[range.region], range.begin, range.end, onlyChanged,
                     visit, m_stop);
    };
}

bool NanFinder::wasGiven(Finiteness kind) {
    if (!m_given.contains(kind)) m_given[kind] = holdsNonFinite(kind, m_ranges, m_arguments, reader());
    return m_given[kind];
}

Finding NanFinder::findingOf(const LaunchBuffer& buffer, const NonFiniteWrite& write) const {
    const bool isNan = finitenessOf(write.scalar, write.bits) == Finiteness::NaN;
    const std::string element = buffer.nameOfElementAt(write.offset);
    return {.kind = Kind::NonFinite,
            .message = fmt::format("It wrote a new {} to {}{}.", isNan ? "NaN" : "infinity", element,
                                   write.count > 1 ? ", and " + formatCount(write.count - 1) + " more" : ""),
            .launch = m_dumped.number,
            .kernel = m_dumped.kernel().name,
            .element = ElementPlace{buffer.name, buffer.indexAt(write.offset), element},
            .location = callSiteOf(*m_dumped.trace, m_dumped.launch)};
}

void NanFinder::trace(const NanCheck& check, const Reporter& reporter, const replaying::LaunchRun& run) {
    m_wasRun = true;
    std::vector<std::pair<std::uint64_t, const NanCheck::Stored*>> stores;
    for (const auto& [address, stored] : check.stored()) stores.emplace_back(address, &stored);
    std::ranges::sort(stores, {}, [](const auto& it) { return it.second->order; });

    // From the best: a NaN, an infinity by mistake, and one on purpose.
    int bestRank = 3;
    for (const auto& [address, stored] : stores) {
        const auto [buffer, offset] = reporter.bufferAt(address);
        if (buffer == nullptr || bestRank == 0) continue;
        const replaying::PlacedRegion& region = run.prepared().regions()[buffer->range.region];
        // The recording has the last word, where it has one.
        const auto read = [&](std::uint64_t at, std::uint32_t size) {
            std::array<std::byte, 8> bytes{};
            if (!region.saved->after) return loadBits(&run.contents(region)[at], size);
            m_dumped.trace->readBlob(*region.saved->after, at, std::span(bytes).first(size));
            return loadBits(bytes.data(), size);
        };
        const NanCheck::Origin& origin = stored->origin;
        std::optional<NonFiniteWrite> write =
            valueAt(*buffer, offset, origin, read, region.saved->allocation.size);
        if (!write) continue;
        const Finiteness kind = finitenessOf(write->scalar, write->bits);
        // Libraries answer a NaN with one of their own, and an overflow with +inf. Programs start a search at
        // either infinity, and mask with -inf.
        if (origin.way != Way::Computed && wasGiven(kind)) continue;
        const bool isOnPurpose = kind == Finiteness::Infinite &&
                                 (origin.way == Way::Constant ||
                                  (origin.way == Way::Chosen && toDouble(write->scalar, write->bits) < 0));
        const int rank = kind == Finiteness::NaN ? 0 : isOnPurpose ? 2 : 1;
        if (rank >= bestRank) continue;
        bestRank = rank;
        if (m_write && m_buffers[m_write->range] == buffer &&
            finitenessOf(m_write->scalar, m_write->bits) == kind)
            write->count = m_write->count;

        LaunchBuffer typed = *buffer;
        if (typed.typeSource != TypeSource::Declared) typed.range.type = ElementType::of(write->scalar);
        const Finding plain = findingOf(typed, *write);
        Finding& finding = m_traced.emplace(reporter.findingAt(Kind::NonFinite, origin.place));
        finding.isNote = isOnPurpose;
        finding.element = plain.element;
        finding.message = plain.message + ' ' + describeOrigin(origin, reporter, finding);
    }
}

bool NanFinder::report() {
    const bool wroteNew = m_write && !m_write->wasGiven;
    if (wroteNew &&
        (!m_traced || (m_traced->isNote && finitenessOf(m_write->scalar, m_write->bits) == Finiteness::NaN)))
        m_traced = findingOf(*m_buffers[m_write->range], *m_write);
    if (m_traced) {
        if (m_write && finitenessOf(m_write->scalar, m_write->bits) == Finiteness::Infinite)
            m_traced->isNote |= writesInfinitiesOnPurpose(m_traced->kernel);
        m_results.add(*m_traced, m_traced->isNote ? m_traced->kernel : std::to_string(m_dumped.number));
        return !m_traced->isNote;
    }
    if (m_write && !m_wasRun)
        m_results.skip(m_dumped.number, "given",
                       "It was given NaNs or infinities, so those that it wrote are not held against it.");
    if (m_changesUntyped && !m_wasRun)
        m_results.skip(m_dumped.number, "untyped",
                       "It changed memory of no known type, which was not searched for NaNs; name the type "
                       "with --dtype.");
    return false;
}

}  // namespace lanescope::checks
