#include "core/import/perfetto/packets.h"

#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include "core/base/text.h"
#include "core/exchange/json_cursor.h"
#include "core/import/importers.h"
#include "core/import/perfetto/message.h"

namespace lanescope::perfetto {
namespace {

constexpr char kPacketKey = kPacket << 3 | 2;
constexpr std::size_t kPiece = std::size_t{256} << 10;
constexpr std::string_view kDamaged = "in packets that could not be read";

/// Removes the packet at the front. Nothing, and `text` stays, unless a whole one is there.
std::optional<std::string_view> takePacket(std::string_view& text) {
    if (!text.starts_with(kPacketKey)) return std::nullopt;
    try {
        protozero::pbf_reader reader(text.data(), text.size());
        reader.next();
        const protozero::data_view packet = reader.get_view();
        text.remove_prefix(text.size() - reader.length());
        return std::string_view(packet.data(), packet.size());
    } catch (const protozero::exception&) {
        return std::nullopt;
    }
}

/// Text and other messages can pass for a packet's frame, but rarely also for its content.
bool seemsPacket(std::string_view packet) {
    bool isKnown = false;
    try {
        forEachField(packet, [&](const WireField& field) {
            using namespace packet;
            isKnown |= field.isData ? field.tag == kTrackEvent || field.tag == kDescriptor ||
                                          field.tag == kClockSnapshot || field.tag == kDeflated ||
                                          field.tag == kZstd || field.tag == kGpuStage || field.tag == kFtrace
                                    : field.tag == kSequence;
        });
    } catch (const protozero::exception&) {
        return false;
    }
    return isKnown;
}

/// omnitrace leaves zeros between packets.
void skipZeros(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of('\0'), text.size()));
}

/// Moves on to where two packets follow each other, or the last one stands; or else to the end.
void skipDamage(std::string_view& text) {
    while (!text.empty()) {
        text.remove_prefix(std::min(text.find(kPacketKey, 1), text.size()));
        std::string_view rest = text;
        const auto first = takePacket(rest);
        if (!first || !(rest.empty() || rest.starts_with(kPacketKey)) || !seemsPacket(*first)) continue;
        if (rest.empty() || seemsPacket(takePacket(rest).value_or(""))) return;
    }
}

char* grow(std::string& content) {
    if (content.size() >= kMaxUnpacked) refuseLargePacket();
    content.resize(content.size() + kPiece);
    return &content[content.size() - kPiece];
}

// These two return whether it was whole.

bool inflateInto(std::string& content, std::string_view packed) {
    z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data())),
                    .avail_in = static_cast<uInt>(packed.size())};
    constexpr int kAnyHeader = 32;
    if (inflateInit2(&stream, MAX_WBITS + kAnyHeader) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&::inflateEnd)> owner(&stream, ::inflateEnd);
    int status = Z_OK;
    while (status == Z_OK) {
        stream.next_out = reinterpret_cast<Bytef*>(grow(content));
        stream.avail_out = kPiece;
        status = ::inflate(&stream, Z_NO_FLUSH);
        content.resize(content.size() - stream.avail_out);
    }
    return status == Z_STREAM_END;
}

bool unzstdInto(std::string& content, std::string_view packed) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&::ZSTD_freeDCtx)> context(::ZSTD_createDCtx(),
                                                                         ::ZSTD_freeDCtx);
    if (!context) throw std::bad_alloc();
    for (ZSTD_inBuffer in{packed.data(), packed.size(), 0};;) {
        ZSTD_outBuffer out{grow(content), kPiece, 0};
        const std::size_t status = ::ZSTD_decompressStream(context.get(), &out, &in);
        content.resize(content.size() - (kPiece - out.pos));
        if (::ZSTD_isError(status) != 0 || (in.pos == in.size && (status == 0 || out.pos < kPiece)))
            return status == 0;
    }
}

class PacketReader {
public:
    PacketReader(const import::Input& input, const Progress& progress, import::Assembler& assembler,
                 const std::function<void(std::string_view)>& visit)
        : m_file(input.text()), m_pass(m_file, progress), m_assembler(assembler), m_visit(visit) {}

    void read(std::string_view text, bool isFile) {
        for (skipZeros(text); !text.empty(); skipZeros(text)) {
            if (isFile) m_pass.reach(m_place = text.data());
            if (const auto packet = takePacket(text)) {
                readPacket(*packet, isFile);
                continue;
            }
            const bool isBegun = text.starts_with(kPacketKey);
            skipDamage(text);
            isFile && isBegun && text.empty() ? m_assembler.skip("cut off where the file ends early")
                                              : reportDamage();
        }
    }

private:
    void readPacket(std::string_view bytes, bool mayBePacked) {
        try {
            WireField packed;
            forEachField(bytes, [&](const WireField& field) {
                if (field.tag == packet::kDeflated || field.tag == packet::kZstd) packed = field;
            });
            if (!packed.isData || !mayBePacked) return m_visit(bytes);
            std::string content;
            if (!(packed.tag == packet::kZstd ? unzstdInto : inflateInto)(content, packed.data))
                reportDamage();
            m_unpacked += content.size();
            if (import::unpacksTooFar(m_unpacked, bytes.data() + bytes.size() - m_file.data()))
                throw OverLimit(import::unpackingLimit());
            read(content, false);
        } catch (const protozero::exception&) {
            reportDamage();
        }
    }

    void reportDamage() {
        m_assembler.skip(kDamaged, [&] {
            return "byte " + formatCount(static_cast<std::uint64_t>(m_place - m_file.data()));
        });
    }

    std::string_view m_file;
    import::Input::Pass m_pass;
    import::Assembler& m_assembler;
    const std::function<void(std::string_view)>& m_visit;
    const char* m_place = nullptr;
    std::uint64_t m_unpacked = 0;
};

}  // namespace

void refuseLargePacket() {
    throw OverLimit(fmt::format("one of its packets unpacks to more than {}", formatBytes(kMaxUnpacked)));
}

void forEachPacket(const import::Input& input, const Progress& progress, import::Assembler& assembler,
                   const std::function<void(std::string_view)>& visit) {
    PacketReader(input, progress, assembler, visit).read(input.text(), true);
}

}  // namespace lanescope::perfetto

bool lanescope::import::isPerfetto(std::string_view head) {
    using namespace perfetto;
    constexpr int kEnough = 8;
    bool hasKnown = false;
    for (int count = 0; count < kEnough && !head.empty(); ++count, skipZeros(head)) {
        if (const auto packet = takePacket(head)) {
            hasKnown |= seemsPacket(*packet);
            continue;
        }
        // The first may be longer than the head. No text has such a length after its first line's end.
        const auto isHigh = [&](std::size_t at) { return static_cast<unsigned char>(head[at]) >= 0x80; };
        return hasKnown || (head.size() >= kHeadSize && head[0] == kPacketKey && isHigh(1) && isHigh(2));
    }
    return hasKnown;
}
