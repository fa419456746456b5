// NVTX is compiled into the program, and into each of its libraries. At its first use, each copy loads the
// library in NVTX_INJECTION64_PATH, and has that fill in the functions that it cares for.

#include <bit>
#include <cstdlib>

#include "capture/guest/process.h"
#include "capture/markers/domains.h"
#include "capture/markers/nvtx_abi.h"
#include "capture/markers/ranges.h"
#include "capture/markers/wide_text.h"
#include "capture/spool/guest.h"

namespace lanescope::markers::nvtx {
namespace {

using Target = spool::RenameRecord::Target;
using Payload = spool::MarkerRecord::Payload;

/// Any of the forms in which NVTX takes a text. It lasts for as long as this object.
class Text {
public:
    explicit Text(const char* text) : Text(Message{kAscii, text}) {}
    explicit Text(const wchar_t* text) : Text(Message{kUnicode, text}) {}
    explicit Text(const Message& message) {
        if (message.type == kAscii) {
            m_text = textOf(static_cast<const char*>(message.value));
        } else if (message.type == kUnicode) {
            m_text = m_wide.convert(static_cast<const wchar_t*>(message.value));
        } else if (message.type == kRegistered && message.value) {
            m_text = *static_cast<const std::string*>(message.value);
        }
    }

    std::string_view view() const { return m_text; }

private:
    WideText m_wide;
    std::string_view m_text;
};

/// All zero if there are none, or fewer than every version has.
template <class Attributes>
Attributes attributesAt(const Attributes* attributes) {
    return attributes && attributes->size >= sizeof(Attributes) ? *attributes : Attributes{};
}

std::pair<Payload, std::uint64_t> payloadOf(const EventAttributes& attributes) {
    const auto half = static_cast<std::uint32_t>(attributes.payload);
    switch (attributes.payloadType) {
    case kUint64: return {Payload::Unsigned, attributes.payload};
    case kInt64: return {Payload::Signed, attributes.payload};
    case kDouble: return {Payload::Real, attributes.payload};
    case kUint32: return {Payload::Unsigned, half};
    case kInt32: return {Payload::Signed, static_cast<std::int32_t>(half)};
    case kFloat: return {Payload::Real, std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(half)})};
    default: return {Payload::None, 0};
    }
}

// What can be done with a marker, and the three ways of giving one.

int pushRange(const Marker& marker) {
    push(marker);
    return kNoPushPopTracking;
}

std::uint64_t startRange(const Marker& marker) {
    const std::uint64_t id = newRangeId();
    start(id, marker);
    return id;
}

template <auto Action, class Character>
auto withText(const Character* text) {
    return Action(Marker{Text(text).view()});
}

template <auto Action>
auto inDomain(Domain* domain, const EventAttributes* given) {
    const EventAttributes attributes = attributesAt(given);
    const auto [payloadKind, payload] = payloadOf(attributes);
    return Action(Marker{Text(attributes.message).view(),
                         {.payload = payload,
                          .domain = useDomain(domain),
                          .category = attributes.category,
                          .color = attributes.colorType == kArgb ? attributes.color : 0,
                          .payloadKind = payloadKind}});
}

template <auto Action>
auto withAttributes(const EventAttributes* attributes) {
    return inDomain<Action>(nullptr, attributes);
}

int popInDomain(const Domain* domain) {
    pop(domain ? domain->number : 0);
    return kNoPushPopTracking;
}

int pushWithPayload(Domain* domain) {
    push({"(payload)", {.domain = useDomain(domain)}});
    return kNoPushPopTracking;
}

int popRange() {
    return popInDomain(nullptr);
}

void endInDomain(const Domain*, std::uint64_t id) {
    stop(id);
}

// Names

template <Target Named, class Number, class Character>
void name(Number number, const Character* text) {
    rename({.target = Named, .number = number, .api = Api::Cuda}, Text(text).view());
}

/// The handle that it returns is null, as without a tool.
void* nameResource(const Domain*, const ResourceAttributes* given) {
    const ResourceAttributes resource = attributesAt(given);
    spool::RenameRecord record{.number = static_cast<std::uint32_t>(resource.identifier), .api = Api::Cuda};
    switch (resource.type) {
    case kNativeThread: record.target = Target::Thread; break;
    case kCuDevice:
    case kCudaDevice: record.target = Target::Device; break;
    case kCuStream:
    case kCudaStream:
    case kClCommandQueue: record = {.target = Target::Stream, .number = resource.identifier}; break;
    default: return nullptr;
    }
    rename(std::move(record), Text(resource.message).view());
    return nullptr;
}

template <class Character>
void nameCategoryInDomain(Domain* domain, std::uint32_t category, const Character* text) {
    nameCategory(domain, category, Text(text).view());
}

template <class Character>
void nameDefaultCategory(std::uint32_t category, const Character* text) {
    nameCategoryInDomain(nullptr, category, text);
}

template <class Character>
const std::string* registerString(const Domain*, const Character* text) {
    return registerText(Text(text).view());
}

template <class Character>
Domain* createDomain(const Character* text) {
    return domainNamed(Text(text).view());
}

/// The functions that are left unset do what they do without a tool.
class Installer {
public:
    explicit Installer(const Callbacks& callbacks) : m_callbacks(&callbacks) {}

    template <class Signature>
    void set(Module module, std::uint32_t place, Signature* function) const {
        Function** table = nullptr;
        unsigned size = 0;
        if (m_callbacks->getFunctionTable(module, &table, &size) == 0 || place > size || !table[place])
            return;
        *table[place] = reinterpret_cast<Function>(function);
    }

    template <class Character>
    void setTextFunctions() const {
        constexpr std::uint32_t kShift = std::is_same_v<Character, wchar_t> ? 1 : 0;
        const auto nameDevice = name<Target::Device, std::uint32_t, Character>;
        const auto nameStream = name<Target::Stream, std::uint64_t, Character>;
        set(kCore, kMark + kShift, withText<mark, Character>);
        set(kCore, kRangeStart + kShift, withText<startRange, Character>);
        set(kCore, kRangePush + kShift, withText<pushRange, Character>);
        set(kCore, kNameCategory + kShift, nameDefaultCategory<Character>);
        set(kCore, kNameOsThread + kShift, name<Target::Thread, std::uint32_t, Character>);
        set(kDomains, kDomainNameCategory + kShift, nameCategoryInDomain<Character>);
        set(kDomains, kDomainRegisterString + kShift, registerString<Character>);
        set(kDomains, kDomainCreate + kShift, createDomain<Character>);
        set(kCuda, kNameCuDevice + kShift, nameDevice);
        set(kCuda, kNameCuStream + kShift, nameStream);
        set(kCudaRuntime, kNameCudaDevice + kShift, nameDevice);
        set(kCudaRuntime, kNameCudaStream + kShift, nameStream);
        set(kOpenCl, kNameClCommandQueue + kShift, nameStream);
    }

    void setAll() const {
        setTextFunctions<char>();
        setTextFunctions<wchar_t>();
        set(kCore, kMarkEx, withAttributes<mark>);
        set(kCore, kRangeStartEx, withAttributes<startRange>);
        set(kCore, kRangeEnd, stop);
        set(kCore, kRangePushEx, withAttributes<pushRange>);
        set(kCore, kRangePop, popRange);
        set(kDomains, kDomainMarkEx, inDomain<mark>);
        set(kDomains, kDomainRangeStartEx, inDomain<startRange>);
        set(kDomains, kDomainRangeEnd, endInDomain);
        set(kDomains, kDomainRangePushEx, inDomain<pushRange>);
        set(kDomains, kDomainRangePop, popInDomain);
        set(kDomains, kDomainResourceCreate, nameResource);
    }

private:
    const Callbacks* m_callbacks;
};

void warnOfDisplacedTool() {
    static constinit std::atomic_flag warned;
    const char* tool = std::getenv("LANESCOPE_DISPLACED_NVTX_INJECTION");
    if (!tool || warned.test_and_set()) return;
    guest::warn("NVTX serves one tool at a time, so '" + std::string(tool) +
                "' from NVTX_INJECTION64_PATH got none of the program's markers.");
}

}  // namespace

/// With 0, NVTX goes on as if there were no tool.
extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    const void* (*getExportTable)(std::uint32_t id)) {
    const spool::ErrnoGuard errnoGuard;
    const auto* callbacks = static_cast<const Callbacks*>(getExportTable(kCallbacksTable));
    if (!spool::recording() || !callbacks || callbacks->size < sizeof(Callbacks)) return 0;
    Installer(*callbacks).setAll();
    warnOfDisplacedTool();
    return 1;
}

/// Payloads are not read, but NCCL ends with one some of the ranges that it starts in the usual way.
extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtxExtension(const Extension* extension) {
    if (!spool::recording() || extension->module != kPayloadModule || extension->segmentCount == 0 ||
        extension->segments->slotCount <= kRangePopPayload)
        return 0;
    extension->segments->slots[kRangePushPayload] = reinterpret_cast<void*>(&pushWithPayload);
    extension->segments->slots[kRangePopPayload] = reinterpret_cast<void*>(&popInDomain);
    return 1;
}

}  // namespace lanescope::markers::nvtx
