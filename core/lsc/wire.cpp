#include "core/lsc/wire.h"

#include <xxhash.h>
#include <zstd.h>
#include <bit>
#include <cstring>

#include <limits>
#include <memory>
#include <new>
#include <utility>

namespace lanescope::lsc {
namespace {

constexpr int kCompressionLevel = 1;

/// Contexts are kept, since making one costs more than coding a small frame.
ZSTD_CCtx* compressor() {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                    ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    return context.get();
}

ZSTD_DCtx* decompressor() {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                    ZSTD_freeDCtx);
    if (!context) throw std::bad_alloc();
    return context.get();
}

/// With room for the worst case, only a lack of memory makes compression fail.
std::size_t compressed(std::size_t result) {
    if (ZSTD_isError(result) != 0) throw std::bad_alloc();
    return result;
}

}  // namespace

std::uint64_t ColumnReader::nextLong() {
    // The lengths in a column of times are random, so this finds the end without a branch for each byte.
    std::uint64_t word = ~std::uint64_t{0};
    if (m_end - m_at >= 8) std::memcpy(&word, m_at, sizeof word);
    if (const std::uint64_t ends = ~word & 0x8080808080808080; ends != 0) {
        m_at += std::countr_zero(ends) / 8 + 1;
        word &= ends ^ (ends - 1);
        word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
        word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
        return (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
    }
    try {
        return protozero::decode_varint(&m_at, m_end);
    } catch (const protozero::exception&) {
        throw Malformed();
    }
}

void MessageWriter::grow(std::size_t size) {
    m_buffer.resize(2 * m_size + size);
}

MessageWriter& MessageWriter::item(std::uint32_t tag, std::string_view bytes) {
    addField(tag, protozero::pbf_wire_type::length_delimited, bytes.size());
    makeRoom(bytes.size());
    m_size += bytes.copy(m_buffer.data() + m_size, bytes.size());
    return *this;
}

void MessageWriter::setLength(std::size_t start) {
    const std::size_t length = m_size - start;
    if (const std::size_t more = protozero::length_of_varint(length) - 1; more > 0) {
        m_buffer.insert(start, more, '\0');
        m_size += more;
    }
    protozero::add_varint_to_buffer(&m_buffer[start - 1], length);
}

std::string MessageWriter::take() {
    m_buffer.resize(std::exchange(m_size, 0));
    return std::exchange(m_buffer, {});
}

bool MessageReader::next() {
    try {
        if (!m_reader.next()) return false;
        m_tag = m_reader.tag();
        m_type = m_reader.wire_type();
        if (m_type == protozero::pbf_wire_type::varint) {
            m_number = m_reader.get_uint64();
        } else if (m_type == protozero::pbf_wire_type::length_delimited) {
            const protozero::data_view view = m_reader.get_view();
            m_data = {view.data(), view.size()};
        } else {
            m_reader.skip();
        }
        return true;
    } catch (const protozero::exception&) {
        throw Malformed();
    }
}

std::uint64_t MessageReader::number() const {
    require(m_type == protozero::pbf_wire_type::varint);
    return m_number;
}

std::uint32_t MessageReader::number32() const {
    require(number() <= std::numeric_limits<std::uint32_t>::max());
    return static_cast<std::uint32_t>(m_number);
}

std::string_view MessageReader::data() const {
    require(m_type == protozero::pbf_wire_type::length_delimited);
    return m_data;
}

std::string compress(std::string_view content) {
    std::string frame(ZSTD_compressBound(content.size()), '\0');
    frame.resize(compressed(ZSTD_compressCCtx(compressor(), frame.data(), frame.size(), content.data(),
                                              content.size(), kCompressionLevel)));
    return frame;
}

std::string compressColumns(std::string_view message) {
    // A shorter column does not repay a code table of its own.
    constexpr std::size_t kMinColumn = 512;
    ZSTD_CCtx* context = compressor();
    compressed(ZSTD_CCtx_reset(context, ZSTD_reset_session_only));
    compressed(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, kCompressionLevel));
    compressed(ZSTD_CCtx_setPledgedSrcSize(context, message.size()));

    // Each early end of a zstd block costs three bytes.
    std::string frame(ZSTD_compressBound(message.size()) + 3 * (message.size() / kMinColumn + 1), '\0');
    ZSTD_outBuffer out{frame.data(), frame.size(), 0};
    ZSTD_inBuffer in{message.data(), message.size(), 0};
    for (protozero::pbf_reader fields(message.data(), message.size()); fields.next();) {
        fields.skip();
        in.size = message.size() - fields.length();
        if (in.size - in.pos >= kMinColumn && in.size < message.size())
            compressed(ZSTD_compressStream2(context, &out, &in, ZSTD_e_flush));
    }
    compressed(ZSTD_compressStream2(context, &out, &in, ZSTD_e_end));
    frame.resize(out.pos);
    return frame;
}

std::string takeFrame(std::string_view& frames, std::size_t limit) {
    const std::size_t frameSize = ZSTD_findFrameCompressedSize(frames.data(), frames.size());
    // The values for an unknown size and for an error pass any limit.
    const unsigned long long size = ZSTD_getFrameContentSize(frames.data(), frames.size());
    require(ZSTD_isError(frameSize) == 0 && size <= limit);
    std::string content(size, '\0');
    require(ZSTD_decompressDCtx(decompressor(), content.data(), size, frames.data(), frameSize) == size);
    frames.remove_prefix(frameSize);
    return content;
}

std::uint64_t checksum(std::string_view bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace lanescope::lsc
