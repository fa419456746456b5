#include "capture/guest/scanner.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "core/base/content_hash.h"

namespace lanescope::guest {

std::string surveySource(const char* prelude) {
    static_assert(kBlobChunkSize == 32768 * sizeof(std::uint64_t) &&
                  sizeof(ChunkSurvey) == 5 * sizeof(std::uint32_t));
    // A float is not finite if none of its exponent's bits is clear. Adding 0x7f...f carries any that is into
    // the sign bit, for all the floats of a word at once.
    return prelude + std::string(R"(
typedef unsigned long Word;
#define MIX(x, a, b) x ^= x >> 32; x *= a; x ^= x >> 29; x *= b; x ^= x >> 32
KERNEL void lanescope_survey(GLOBAL const Word* words, Word lowest, Word span, GLOBAL unsigned* results) {
    Word one = 0, two = 0, halves = ~0UL, brains = ~0UL, floats = ~0UL, doubles = ~0UL;
    unsigned flags = 0;
    for (Word i = ITEM; i < 32768; i += 256) {
        const Word word = words[(Word)GROUP * 32768 + i];
        Word x = word + i * 0x9e3779b97f4a7c15UL, y = word ^ (i * 0xd6e8feb86659fd93UL);
        MIX(x, 0xbf58476d1ce4e5b9UL, 0x94d049bb133111ebUL);
        MIX(y, 0xff51afd7ed558ccdUL, 0xc4ceb9fe1a85ec53UL);
        one += x;
        two += y;
        if (word - lowest <= span) flags = 1;
        halves &= (~word & 0x7c007c007c007c00UL) + 0x7fff7fff7fff7fffUL;
        brains &= (~word & 0x7f807f807f807f80UL) + 0x7fff7fff7fff7fffUL;
        floats &= (~word & 0x7f8000007f800000UL) + 0x7fffffff7fffffffUL;
        doubles &= (~word & 0x7ff0000000000000UL) + 0x7fffffffffffffffUL;
    }
    if (~halves & 0x8000800080008000UL) flags |= 2;
    if (~brains & 0x8000800080008000UL) flags |= 4;
    if (~floats & 0x8000000080000000UL) flags |= 8;
    if (~doubles & 0x8000000000000000UL) flags |= 16;
    results += (Word)GROUP * 5;
    ADD(results, (unsigned)one);
    ADD(results + 1, (unsigned)(one >> 32));
    ADD(results + 2, (unsigned)two);
    ADD(results + 3, (unsigned)(two >> 32));
    OR(results + 4, flags);
}
)");
}

bool scansOnDevice(bool usually) {
    const char* choice = std::getenv("LANESCOPE_DUMP_SCAN");
    return choice && *choice ? std::string_view(choice) == "device" : usually;
}

std::vector<ChunkSurvey> Scanner::survey(const spool::DumpedRegion& region, AddressRange pointers) {
    std::vector<ChunkSurvey> surveys(region.size / kBlobChunkSize);
    const auto results = borrow(std::bit_ceil(surveys.size() * sizeof(ChunkSurvey) + (64 << 10)));
    if (!results || !run(region, pointers, results->address, surveys)) surveys.clear();
    return surveys;
}

std::shared_ptr<const spool::DumpedRegion> Scanner::copyOf(const spool::DumpedRegion& region) {
    auto memory = borrow(region.size);
    return memory && copy(memory->address, region) ? memory : nullptr;
}

std::shared_ptr<const spool::DumpedRegion> Scanner::borrow(std::uint64_t size) {
    // What is kept, the program cannot have.
    constexpr std::uint64_t kMostSpare = 256 << 20;
    spool::DumpedRegion memory{0, size, m_ownKind};
    if (const auto spare = std::ranges::find(m_spare, size, &spool::DumpedRegion::size);
        spare != m_spare.end()) {
        memory.address = spare->address;
        m_spareBytes -= size;
        m_spare.erase(spare);
    } else if (memory.address = allocate(size); memory.address == 0) {
        releaseSpare(0);
        return nullptr;
    }
    return {new spool::DumpedRegion(memory), [this](const spool::DumpedRegion* given) {
                const std::unique_ptr<const spool::DumpedRegion> owner(given);
                if (given->size > kMostSpare) return release(given->address);
                m_spare.push_back(*given);
                m_spareBytes += given->size;
                releaseSpare(kMostSpare);
            }};
}

void Scanner::releaseSpare(std::uint64_t keep) {
    for (; m_spareBytes > keep; m_spare.erase(m_spare.begin())) {
        release(m_spare.front().address);
        m_spareBytes -= m_spare.front().size;
    }
}

}  // namespace lanescope::guest
