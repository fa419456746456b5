#pragma once

// The encodings inside sections: Protocol Buffers messages, zstd frames and hashes. Readers throw Malformed.

#include <protozero/pbf_reader.hpp>
#include <protozero/varint.hpp>

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/content_hash.h"
#include "core/lsc/format.h"
#include "core/trace/event.h"

namespace lanescope::lsc {

inline ByteView asBytes(std::string_view text) {
    return std::as_bytes(std::span(text));
}

/// Maps a difference (modulo 2^64) to a number that is small if the difference is, and back.
constexpr std::uint64_t zigzag(std::uint64_t difference) {
    return protozero::encode_zigzag64(static_cast<std::int64_t>(difference));
}
constexpr std::uint64_t unzigzag(std::uint64_t number) {
    return static_cast<std::uint64_t>(protozero::decode_zigzag64(number));
}

inline Time checkedTime(std::uint64_t bits) {
    const auto time = static_cast<Time>(bits);
    require(kMinTime < time && time < kMaxTime);
    return time;
}

/// The time that lies `distance` after `from`.
inline Time checkedLater(Time from, std::uint64_t distance) {
    require(distance < static_cast<std::uint64_t>(kMaxTime - from));
    return from + static_cast<Time>(distance);
}

/// Numbers that a later release added to an enumeration read as its 0.
template <typename Enum>
constexpr Enum knownOrDefault(std::uint64_t number, Enum last) {
    return number <= toNumber(last) ? static_cast<Enum>(number) : Enum{};
}

/// A packed run of varints.
class ColumnWriter {
public:
    /// Adds the numbers that `produce` passes to the function that it is given, which are at most `count`.
    /// Its place in the buffer then stays in a register, which makes it several times as fast as add().
    template <typename Produce>
    void addMany(std::size_t count, Produce produce) {
        const std::size_t room = count * protozero::max_varint_length;
        if (m_bytes.size() - m_size < room) m_bytes.resize(2 * m_size + room);
        char* at = m_bytes.data() + m_size;
        produce([&at](std::uint64_t number) {
            for (; number >= 0x80; number >>= 7) *at++ = static_cast<char>(number | 0x80);
            *at++ = static_cast<char>(number);
        });
        m_size = static_cast<std::size_t>(at - m_bytes.data());
    }
    void add(std::uint64_t number) {
        addMany(1, [=](auto put) { put(number); });
    }
    /// Keeps the memory, for the next column.
    void clear() { m_size = 0; }
    /// Without the zeros at its end, which a ColumnReader supplies. No other number ends in a byte of 0.
    std::string_view bytes() const {
        const std::string_view all(m_bytes.data(), m_size);
        return all.substr(0, all.find_last_not_of('\0') + 1);
    }

private:
    std::string m_bytes;
    std::size_t m_size = 0;
};

class ColumnReader {
public:
    ColumnReader() = default;
    explicit ColumnReader(std::string_view bytes) : m_at(bytes.data()), m_end(bytes.data() + bytes.size()) {}

    bool atEnd() const { return m_at == m_end; }
    /// 0 past the end.
    std::uint64_t next() {
        if (atEnd()) return 0;
        const auto first = static_cast<unsigned char>(*m_at);
        if (first >= 0x80) return nextLong();
        ++m_at;
        return first;
    }

private:
    std::uint64_t nextLong();

    const char* m_at = nullptr;
    const char* m_end = nullptr;
};

/// Leaves out fields that are 0 or empty, except those written by item() and nested().
class MessageWriter {
public:
    MessageWriter& number(std::uint32_t tag, std::uint64_t value) {
        if (value != 0) addField(tag, protozero::pbf_wire_type::varint, value);
        return *this;
    }
    MessageWriter& signedNumber(std::uint32_t tag, std::int64_t value) { return number(tag, zigzag(value)); }
    MessageWriter& data(std::uint32_t tag, std::string_view bytes) {
        return bytes.empty() ? *this : item(tag, bytes);
    }
    /// An element of a repeated field, or a field whose presence has a meaning.
    MessageWriter& item(std::uint32_t tag, std::string_view bytes);
    /// As item(), of the fields that `write` adds to this writer.
    template <typename Write>
    void nested(std::uint32_t tag, Write write) {
        addField(tag, protozero::pbf_wire_type::length_delimited, 0);
        const std::size_t start = m_size;
        write();
        setLength(start);
    }

    /// Keeps the memory, for the next message.
    void clear() { m_size = 0; }
    std::string_view bytes() const { return {m_buffer.data(), m_size}; }
    std::string take();

private:
    void makeRoom(std::size_t size) {
        if (m_buffer.size() - m_size < size) grow(size);
    }
    void grow(std::size_t size);
    [[gnu::always_inline]] void addField(std::uint32_t tag, protozero::pbf_wire_type type,
                                         std::uint64_t number) {
        makeRoom(std::size_t{2} * protozero::max_varint_length);
        char* const start = m_buffer.data() + m_size;
        const int keySize = protozero::add_varint_to_buffer(start, tag << 3 | toNumber(type));
        m_size += keySize + protozero::add_varint_to_buffer(start + keySize, number);
    }
    /// Replaces the byte before `start` with the length of what follows it.
    void setLength(std::size_t start);

    std::string m_buffer;
    std::size_t m_size = 0;
};

/// Steps through a message's fields. Those that the caller ignores are skipped.
class MessageReader {
public:
    explicit MessageReader(std::string_view bytes) : m_reader(bytes.data(), bytes.size()) {}

    bool next();
    std::uint32_t tag() const { return m_tag; }
    std::uint64_t number() const;
    std::int64_t signedNumber() const { return static_cast<std::int64_t>(unzigzag(number())); }
    std::uint32_t number32() const;
    std::string_view data() const;

private:
    protozero::pbf_reader m_reader;
    std::uint32_t m_tag = 0;
    protozero::pbf_wire_type m_type = protozero::pbf_wire_type::unknown;
    std::uint64_t m_number = 0;
    std::string_view m_data;
};

/// One zstd frame that states its content's size.
std::string compress(std::string_view content);
/// As compress(), for a message of columns. Each is coded with statistics of its own.
std::string compressColumns(std::string_view message);
/// Removes the frame at the front of `frames`, and returns its content.
std::string takeFrame(std::string_view& frames, std::size_t limit = kMaxFrameBytes);
inline std::string decompress(std::string_view frame, std::size_t limit = kMaxFrameBytes) {
    return takeFrame(frame, limit);
}

std::uint64_t checksum(std::string_view bytes);

}  // namespace lanescope::lsc
