#include "core/numbers/non_finite.h"
#include "core/base/strings.h"

#include <algorithm>
#include <array>

namespace lanescope {
namespace {

/// Of one kind, NaNs or infinities.
struct Tally {
    /// Those that were there before the launch and still are, and those that it replaced.
    std::uint64_t kept = 0;
    std::uint64_t replaced = 0;
    /// The first that it wrote, and their count.
    NonFiniteWrite written;

    void add(const Tally& later) {
        kept += later.kept;
        replaced += later.replaced;
        const std::uint64_t count = written.count + later.written.count;
        if (written.count == 0) written = later.written;
        written.count = count;
    }
};

struct Tallies {
    Tally nans;
    Tally infinities;

    Tally& of(Finiteness kind) { return kind == Finiteness::NaN ? nans : infinities; }
};

template <class Word>
bool anyMatches(ByteView bytes, NonFiniteTest test) {
    const auto mask = static_cast<Word>(test.mask);
    const auto pattern = static_cast<Word>(test.pattern);
    Word found = 0;
    for (std::size_t i = 0; i < bytes.size() / sizeof(Word); ++i) {
        Word word = 0;
        std::memcpy(&word, &bytes[i * sizeof word], sizeof word);
        found |= static_cast<Word>((word & mask) == pattern);
    }
    return found != 0;
}

bool anyNonFinite(ByteView bytes, Scalar scalar) {
    const NonFiniteTest test = nonFiniteTest(scalar);
    switch (sizeOf(scalar)) {
    case 1: return anyMatches<std::uint8_t>(bytes, test);
    case 2: return anyMatches<std::uint16_t>(bytes, test);
    case 4: return anyMatches<std::uint32_t>(bytes, test);
    default: return anyMatches<std::uint64_t>(bytes, test);
    }
}

class PieceScan {
public:
    PieceScan(const TypedRange& range, std::uint64_t offset, ByteView before, ByteView after)
        : m_range(range), m_offset(offset), m_before(before), m_after(after) {
        if (const auto scalar = range.type.uniformScalar()) {
            const std::size_t first = std::min<std::size_t>(firstPlace(0, sizeOf(*scalar)), after.size());
            if (anyNonFinite(before.subspan(first), *scalar) || anyNonFinite(after.subspan(first), *scalar))
                scan(*scalar, first, sizeOf(*scalar));
            return;
        }
        for (const Component& component : range.type.components) {
            if (isFloating(component.scalar))
                scan(component.scalar, firstPlace(component.offset, range.type.size), range.type.size);
        }
    }

    /// Other data that is read as floats gives NaNs of all kinds, where arithmetic gives only a few.
    Tallies result() const {
        Tallies tallies = m_tallies;
        if (m_wroteOddNan && m_range.isAssumed) tallies.nans.written = tallies.infinities.written = {};
        if (m_heldOddNan && m_range.isLoose) tallies.nans.kept = 0;
        return tallies;
    }

private:
    std::uint64_t firstPlace(std::uint64_t within, std::uint64_t step) const {
        return (m_range.origin % step + within + step - m_offset % step) % step;
    }

    void scan(Scalar scalar, std::uint64_t first, std::uint64_t step) {
        const std::uint32_t size = sizeOf(scalar);
        const NonFiniteTest test = nonFiniteTest(scalar);
        for (std::uint64_t at = first; at + size <= m_after.size(); at += step) {
            const std::uint64_t old = loadBits(&m_before[at], size);
            const std::uint64_t bits = loadBits(&m_after[at], size);
            if ((old & test.mask) != test.pattern && (bits & test.mask) != test.pattern) continue;
            const Finiteness was = finitenessOf(scalar, old);
            const Finiteness is = finitenessOf(scalar, bits);
            m_heldOddNan |= was == Finiteness::NaN && !isUsualNan(scalar, old);
            m_wroteOddNan |= is == Finiteness::NaN && bits != old && !isUsualNan(scalar, bits);
            if (was != Finiteness::Finite && m_offset + at >= m_range.origin)
                ++(was == is ? m_tallies.of(was).kept : m_tallies.of(was).replaced);
            if (is == Finiteness::Finite || is == was) continue;
            NonFiniteWrite& written = m_tallies.of(is).written;
            if (written.count++ == 0 || m_offset + at < written.offset)
                written = {0, m_offset + at, scalar, bits, written.count};
        }
    }

    const TypedRange& m_range;
    std::uint64_t m_offset;
    ByteView m_before;
    ByteView m_after;
    Tallies m_tallies;
    bool m_heldOddNan = false;
    bool m_wroteOddNan = false;
};

bool isInArguments(Finiteness kind, ByteView arguments, std::initializer_list<Scalar> scalars) {
    for (const Scalar scalar : scalars) {
        const std::uint32_t size = sizeOf(scalar);
        // Any byte could pass for one of the smallest.
        for (std::size_t at = 0; size > 1 && at + size <= arguments.size(); at += size) {
            const std::uint64_t bits = loadBits(&arguments[at], size);
            // The NaN with all bits set is the largest integer, and no host makes it.
            const bool isPlain = kind == Finiteness::Infinite || (isUsualNan(scalar, bits) && bits % 2 == 0);
            if (finitenessOf(scalar, bits) == kind && isPlain) return true;
        }
    }
    return false;
}

}  // namespace

void divideRegions(std::span<TypedRange> ranges) {
    // Frameworks take their pools in multiples of this.
    constexpr std::uint64_t kPoolUnit = 2 << 20;
    std::vector<std::pair<std::size_t, std::uint64_t>> origins;
    for (const TypedRange& range : ranges) origins.emplace_back(range.region, range.origin);
    std::ranges::sort(origins);
    for (TypedRange& range : ranges) {
        const auto same = std::ranges::equal_range(origins, std::pair(range.region, range.origin));
        const bool isLowest =
            same.begin() == origins.begin() || std::prev(same.begin())->first != range.region;
        const bool isHighest = same.end() == origins.end() || same.end()->first != range.region;
        range.isLoose = range.isAssumed || range.origin != 0 || !isHighest || range.end % kPoolUnit == 0;
        range.begin = isLowest ? 0 : range.origin;
        if (!isHighest) range.end = same.end()->second;
    }
}

bool writesInfinitiesOnPurpose(std::string_view kernelName) {
    return containsAny(kernelName, {"fmha_", "flash_fwd", "attn_fwd", "_sdpa_"});
}

bool holdsNonFinite(Finiteness kind, std::span<const TypedRange> ranges, ByteView arguments,
                    const PieceReader& read) {
    bool found = isInArguments(kind, arguments, {Scalar::Float, Scalar::Double});
    for (const TypedRange& range : ranges) {
        if (found || !range.type.hasFloats()) continue;
        read(range, false, [&](std::uint64_t offset, ByteView before, ByteView after) {
            found = PieceScan(range, offset, before, after).result().of(kind).kept > 0;
            return !found;
        });
    }
    return found;
}

std::optional<NonFiniteWrite> findNonFiniteWrite(std::span<const TypedRange> ranges, ByteView arguments,
                                                 const PieceReader& read) {
    std::vector<Tallies> tallies(ranges.size());
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        if (!ranges[i].type.hasFloats()) continue;
        read(ranges[i], true, [&](std::uint64_t offset, ByteView before, ByteView after) {
            const Tallies piece = PieceScan(ranges[i], offset, before, after).result();
            tallies[i].nans.add(piece.nans);
            tallies[i].infinities.add(piece.infinities);
            return true;
        });
    }

    std::optional<NonFiniteWrite> given;
    for (const Finiteness kind : {Finiteness::NaN, Finiteness::Infinite}) {
        const auto first =
            std::ranges::find_if(tallies, [&](Tallies& it) { return it.of(kind).written.count > 0; });
        if (first == tallies.end()) continue;
        NonFiniteWrite write = first->of(kind).written;
        write.range = static_cast<std::size_t>(first - tallies.begin());
        // What a launch overwrites was mostly no input, unless it only moves values about, as a sort does.
        write.wasGiven = first->of(kind).replaced == write.count ||
                         isInArguments(kind, arguments, {write.scalar}) ||
                         holdsNonFinite(kind, ranges, arguments, read);
        if (!write.wasGiven) return write;
        if (!given) given = write;
    }
    return given;
}

}  // namespace lanescope
