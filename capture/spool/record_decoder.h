#pragma once

#include <memory>

#include "capture/spool/record_coding.h"
#include "core/base/bytes.h"

namespace lanescope::spool {

/// Reads one chunk's records (record_coding.h) from its start. It trusts none of them.
class RecordDecoder {
public:
    /// Looks at the record at the front of `bytes`. False unless the whole of one that makes sense is there.
    bool peek(ByteView bytes);
    RecordType type() const { return m_next.type; }
    std::int64_t time() const { return m_next.time; }
    /// How many bytes it takes up.
    std::uint32_t storedSize() const { return m_storedSize; }

    /// Passes the record that peek() saw at `record`. Its body is good until either changes.
    ByteView take(const std::byte* record);

    void startChunk() { m_precedents.reset(); }

private:
    bool peekShort(ByteView bytes);

    std::unique_ptr<Precedents> m_precedents;
    std::int64_t m_lastTime = 0;
    RecordHeader m_next{};
    std::uint32_t m_storedSize = 0;
    std::uint32_t m_changes = 0;
    bool m_isShort = false;
};

}  // namespace lanescope::spool
