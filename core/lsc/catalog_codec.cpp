// Field numbers are those of docs/format.md.

#include "core/lsc/catalog_codec.h"

#include <fmt/core.h>

#include <type_traits>

#include "core/base/text.h"
#include "core/lsc/code_codec.h"
#include "core/lsc/table_records.h"
#include "core/lsc/wire.h"

namespace lanescope::lsc {
namespace {

/// What a node of a std::map of strings takes, beside their text.
constexpr std::size_t kMapNodeBytes = 112;

std::size_t footprintOf(const std::string& text) {
    return sizeof(std::string) + text.size();
}

std::size_t footprintOf(const Enumeration& enumeration) {
    std::size_t bytes = sizeof enumeration + enumeration.name.size();
    for (const Enumerator& item : enumeration.enumerators) bytes += sizeof item + item.name.size();
    return bytes;
}

std::size_t footprintOf(const Signature& signature) {
    std::size_t bytes = sizeof signature;
    for (const Field& field : signature.fields) bytes += sizeof field + field.name.size() + field.type.size();
    return bytes;
}

std::size_t footprintOf(const CodeObject& codeObject) {
    return sizeof codeObject;
}

std::size_t footprintOf(const Track& track) {
    std::size_t bytes = sizeof track + track.name.size();
    for (const auto& [key, value] : track.properties) bytes += kMapNodeBytes + key.size() + value.size();
    return bytes;
}

/// The one shape of a property, a loss, an enumerator and a source file.
struct Pair {
    std::string_view name;
    std::string_view data;
    std::int64_t number = 0;

    std::string encode() const {
        return MessageWriter().data(1, name).data(2, data).signedNumber(3, number).take();
    }

    static Pair decode(std::string_view message) {
        Pair pair;
        for (MessageReader field(message); field.next();) {
            if (field.tag() == 1) pair.name = field.data();
            if (field.tag() == 2) pair.data = field.data();
            if (field.tag() == 3) pair.number = field.signedNumber();
        }
        return pair;
    }
};

void addProperty(Properties& properties, std::string_view message) {
    const Pair pair = Pair::decode(message);
    properties[std::string(pair.name)] = pair.data;
}

CaptureInfo decodeInfo(std::string_view message) {
    CaptureInfo info;
    for (MessageReader field(message); field.next();) {
        switch (field.tag()) {
        case 1: info.host = field.data(); break;
        case 2: info.startedAt = field.signedNumber(); break;
        case 3: info.emulatedArch = field.data(); break;
        case 4: info.timing = knownOrDefault(field.number(), TimingSource::Mixed); break;
        case 5: info.ending.kind = knownOrDefault(field.number(), Ending::Kind::Signal); break;
        case 6: info.ending.code = static_cast<int>(field.signedNumber()); break;
        case 7: info.spoolFolder = field.data(); break;
        case 8: {
            const Pair loss = Pair::decode(field.data());
            info.losses[std::string(loss.name)] = loss.number;
            break;
        }
        case 9: addProperty(info.properties, field.data()); break;
        case 10: info.warnings.emplace_back(field.data()); break;
        case 11: info.command.emplace_back(field.data()); break;
        case 12: {
            const Pair function = Pair::decode(field.data());
            auto& count = info.excluded[std::string(function.name)];
            if (function.number >= 0) count = function.number;
            break;
        }
        default: break;
        }
    }
    return info;
}

Enumeration decodeEnumeration(std::string_view message) {
    Enumeration enumeration;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) enumeration.name = field.data();
        if (field.tag() != 2) continue;
        const Pair pair = Pair::decode(field.data());
        enumeration.enumerators.push_back({pair.number, std::string(pair.name)});
    }
    return enumeration;
}

Field decodeField(std::string_view message) {
    Field result;
    for (MessageReader field(message); field.next();) {
        switch (field.tag()) {
        case 1: result.name = field.data(); break;
        case 2: result.type = field.data(); break;
        case 3: result.kind = knownOrDefault(field.number(), kLastValueKind); break;
        case 4: result.enumeration = EnumId{field.number32()}; break;
        case 5: result.out = field.number() != 0; break;
        default: break;
        }
    }
    return result;
}

Signature decodeSignature(std::string_view message) {
    Signature signature;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1 && signature.fields.size() < kMaxEventValues)
            signature.fields.push_back(decodeField(field.data()));
        if (field.tag() == 2) signature.result = EnumId{field.number32()};
    }
    return signature;
}

CodeObject decodeCodeObject(std::string_view message) {
    CodeObject codeObject;
    for (MessageReader field(message); field.next();) {
        if (field.tag() == 1) codeObject.image = decodeBlob(field.data());
        if (field.tag() == 2) codeObject.loadAddress = field.number();
        if (field.tag() == 3) codeObject.process = TrackId{field.number32()};
    }
    return codeObject;
}

Track decodeTrack(std::string_view message, std::uint32_t id) {
    require(id < kMaxTracks);
    Track track;
    for (MessageReader field(message); field.next();) {
        switch (field.tag()) {
        case 1: track.kind = knownOrDefault(field.number(), kLastTrackKind); break;
        case 2:
            // A parent that does not come first could close a cycle.
            if (field.number() > 0 && field.number() <= id) track.parent = TrackId{field.number32() - 1};
            break;
        case 3: track.number = field.signedNumber(); break;
        case 4: track.name = field.data(); break;
        case 5: addProperty(track.properties, field.data()); break;
        default: break;
        }
    }
    return track;
}

template <typename Item>
void visitAll(const std::vector<Item>& items, const std::function<void(const Definition&)>& visit) {
    for (std::uint32_t id = std::is_same_v<Item, Track> ? 0 : 1; id < items.size(); ++id) {
        Definition definition = define(items[id]);
        definition.id = id;
        visit(definition);
    }
}

}  // namespace

std::string Definition::encode() const {
    return MessageWriter().item(toNumber(kind), MessageWriter().number(1, id).data(2, body).bytes()).take();
}

Definition define(const CaptureInfo& info) {
    MessageWriter message;
    message.data(1, info.host).signedNumber(2, info.startedAt).data(3, info.emulatedArch);
    message.number(4, toNumber(info.timing)).number(5, toNumber(info.ending.kind));
    message.signedNumber(6, info.ending.code).data(7, info.spoolFolder);

    // The lists are cut at the limit, since a capture must not fail over a huge command line.
    const auto add = [&](std::uint32_t tag, std::string_view item) {
        constexpr std::size_t kFieldOverhead = 16;
        if (message.bytes().size() + item.size() + kFieldOverhead <= kMaxRecordBytes) message.item(tag, item);
    };
    for (const auto& [cause, count] : info.losses)
        add(8, Pair{cause, {}, static_cast<std::int64_t>(count)}.encode());
    for (const auto& [key, value] : info.properties) add(9, Pair{key, value}.encode());
    for (const std::string& warning : info.warnings) add(10, warning);
    for (const auto& [name, count] : info.excluded)
        add(12, Pair{name, {}, count ? static_cast<std::int64_t>(*count) : -1}.encode());
    for (const std::string& word : info.command) add(11, word);
    return {DefinitionKind::Info, 0, message.take()};
}

Definition define(const std::string& text) {
    return {DefinitionKind::String, 0, text, footprintOf(text)};
}

Definition define(const Enumeration& enumeration) {
    MessageWriter message;
    message.data(1, enumeration.name);
    for (const Enumerator& item : enumeration.enumerators)
        message.item(2, Pair{item.name, {}, item.value}.encode());
    return {DefinitionKind::Enumeration, 0, message.take(), footprintOf(enumeration)};
}

Definition define(const Signature& signature) {
    MessageWriter message;
    for (const Field& field : signature.fields) {
        MessageWriter item;
        item.data(1, field.name).data(2, field.type).number(3, toNumber(field.kind));
        message.item(1, item.number(4, toNumber(field.enumeration)).number(5, field.out ? 1 : 0).bytes());
    }
    message.number(2, toNumber(signature.result));
    return {DefinitionKind::Signature, 0, message.take(), footprintOf(signature)};
}

Definition define(const CodeObject& codeObject) {
    MessageWriter message;
    message.data(1, encodeBlob(codeObject.image)).number(2, codeObject.loadAddress);
    message.number(3, toNumber(codeObject.process));
    return {DefinitionKind::CodeObject, 0, message.take(), footprintOf(codeObject)};
}

Definition define(const Kernel& kernel) {
    return {DefinitionKind::Kernel, 0, encodeKernel(kernel), footprintOf(kernel)};
}

Definition define(const Program& program) {
    return {DefinitionKind::Program, 0, encodeProgram(program), footprintOf(program)};
}

Definition define(const CallStack& stack) {
    return {DefinitionKind::CallStack, 0, encodeCallStack(stack), footprintOf(stack)};
}

Definition define(const Track& track) {
    MessageWriter message;
    message.number(1, toNumber(track.kind)).number(2, track.parent ? toNumber(*track.parent) + 1 : 0);
    message.signedNumber(3, track.number).data(4, track.name);
    for (const auto& [key, value] : track.properties) message.item(5, Pair{key, value}.encode());
    return {DefinitionKind::Track, 0, message.take(), footprintOf(track)};
}

Definition define(const std::string& path, Blob content) {
    return {DefinitionKind::SourceFile, 0, Pair{path, encodeBlob(content)}.encode(),
            kMapNodeBytes + path.size()};
}

void forEachDefinition(const Catalog& catalog, const std::function<void(const Definition&)>& visit) {
    visit(define(catalog.info));
    visitAll(catalog.strings, visit);
    visitAll(catalog.enumerations, visit);
    visitAll(catalog.signatures, visit);
    visitAll(catalog.codeObjects, visit);
    visitAll(catalog.kernels, visit);
    visitAll(catalog.programs, visit);
    visitAll(catalog.stacks, visit);
    visitAll(catalog.tracks, visit);
    for (const auto& [path, content] : catalog.sourceFiles) visit(define(path, content));
}

void CatalogDecoder::charge(std::size_t bytes) {
    m_footprint += bytes;
    if (m_footprint <= kMaxCatalogBytes) return;
    throw Error(fmt::format("The file's names and definitions take more than the {} that a capture may hold.",
                            formatBytes(kMaxCatalogBytes)));
}

template <typename Item>
void CatalogDecoder::put(std::vector<Item>& items, std::uint32_t id, Item item, const Item& lost) {
    require(id > 0 || std::is_same_v<Item, Track>);
    if (id >= items.size()) {
        require(id - items.size() <= m_placeholdersLeft);
        m_placeholdersLeft -= id - items.size();
        const std::size_t size = std::size_t{id} + 1;
        charge((size - items.size()) * footprintOf(lost));
        items.resize(size, lost);
    }
    m_footprint -= footprintOf(items[id]);
    charge(footprintOf(item));
    items[id] = std::move(item);
}

void CatalogDecoder::apply(DefinitionKind kind, std::uint32_t id, std::string_view body) {
    require(body.size() <= kMaxRecordBytes);
    switch (kind) {
    case DefinitionKind::Info: m_catalog.info = decodeInfo(body); break;
    case DefinitionKind::String: put(m_catalog.strings, id, std::string(body), std::string(kLostName)); break;
    case DefinitionKind::Enumeration: put(m_catalog.enumerations, id, decodeEnumeration(body)); break;
    case DefinitionKind::Signature: put(m_catalog.signatures, id, decodeSignature(body)); break;
    case DefinitionKind::CodeObject: put(m_catalog.codeObjects, id, decodeCodeObject(body)); break;
    case DefinitionKind::Kernel: put(m_catalog.kernels, id, decodeKernel(body)); break;
    case DefinitionKind::Program: put(m_catalog.programs, id, decodeProgram(body)); break;
    case DefinitionKind::CallStack: put(m_catalog.stacks, id, decodeCallStack(body)); break;
    case DefinitionKind::Track: put(m_catalog.tracks, id, decodeTrack(body, id)); break;
    case DefinitionKind::SourceFile: {
        const Pair file = Pair::decode(body);
        if (m_catalog.sourceFiles.insert_or_assign(std::string(file.name), decodeBlob(file.data)).second)
            charge(kMapNodeBytes + file.name.size());
        break;
    }
    }
}

Catalog CatalogDecoder::take() && {
    // Views walk the tree of tracks by recursion, so a track that lies too deep becomes a root.
    std::vector<std::uint8_t> depths;
    depths.reserve(m_catalog.tracks.size());
    for (Track& track : m_catalog.tracks) {
        if (track.parent && depths[toNumber(*track.parent)] == kMaxTrackDepth) track.parent.reset();
        depths.push_back(track.parent ? depths[toNumber(*track.parent)] + 1 : 0);
    }
    return std::move(m_catalog);
}

void CatalogDecoder::read(std::string_view message) {
    for (MessageReader definition(message); definition.next();) {
        if (definition.tag() > toNumber(DefinitionKind::CallStack)) continue;
        std::uint32_t id = 0;
        std::string_view body;
        for (MessageReader field(definition.data()); field.next();) {
            if (field.tag() == 1) id = field.number32();
            if (field.tag() == 2) body = field.data();
        }
        apply(DefinitionKind{definition.tag()}, id, body);
    }
}

}  // namespace lanescope::lsc
