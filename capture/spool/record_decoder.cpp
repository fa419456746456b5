#include "capture/spool/record_decoder.h"

#include <algorithm>
#include <bit>

namespace lanescope::spool {

bool RecordDecoder::peek(ByteView bytes) {
    if (bytes.size() < 4) return false;
    m_isShort = (loadWord<std::uint32_t>(bytes.data()) & kRepeated) != 0;
    if (m_isShort) return peekShort(bytes);
    if (bytes.size() < sizeof m_next) return false;
    m_next = loadWord<RecordHeader>(bytes.data());
    if (m_next.size < sizeof m_next || padded(m_next.size) > bytes.size()) return false;
    m_storedSize = static_cast<std::uint32_t>(padded(m_next.size));
    return m_next.slot == kNoSlot ||
           (m_next.slot < kSlotCount && m_next.size - sizeof m_next <= Precedent::kMaxSize);
}

bool RecordDecoder::peekShort(ByteView bytes) {
    const auto lead = loadWord<std::uint32_t>(bytes.data());
    m_next.slot = lead % kSlotCount;
    if (!m_precedents || (*m_precedents)[m_next.slot].shape == 0) return false;
    m_next.type = (*m_precedents)[m_next.slot].type();
    m_next.time = static_cast<std::int64_t>(static_cast<std::uint64_t>(m_lastTime) + (lead >> 8));
    m_changes = 0;
    m_storedSize = 4;
    if ((lead & kChanged) == 0) return true;
    if (bytes.size() < 8) return false;
    m_changes = loadWord<std::uint32_t>(bytes.data() + 4);
    m_storedSize = 8;
    for (std::uint32_t left = m_changes; left != 0; left &= left - 1) m_storedSize += 4;
    return m_storedSize <= bytes.size();
}

ByteView RecordDecoder::take(const std::byte* record) {
    m_lastTime = m_next.time;
    if (m_isShort) {
        Precedent& precedent = (*m_precedents)[m_next.slot];
        const std::byte* next = record + 8;
        for (std::uint32_t left = m_changes; left != 0; left &= left - 1, next += 4)
            std::memcpy(&precedent.body[std::size_t{4} * std::countr_zero(left)], next, 4);
        return {precedent.body.data(), precedent.bodySize()};
    }
    const ByteView body(record + sizeof m_next, m_next.size - sizeof m_next);
    if (m_next.slot != kNoSlot) {
        if (!m_precedents) m_precedents = std::make_unique<Precedents>();
        Precedent& precedent = (*m_precedents)[m_next.slot];
        precedent.shape = Precedent::shapeOf(m_next.type, body.size());
        std::copy_n(body.data(), padded(body.size()), precedent.body.begin());
    }
    return body;
}

}  // namespace lanescope::spool
