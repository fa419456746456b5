#include "core/codeobject/metadata.h"

#include <algorithm>
#include <array>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/base/error.h"

namespace lanescope {
namespace {

template <class Owner, class Value>
struct Field {
    std::string_view key;
    Value Owner::* member;
};

constexpr auto kKernelNumbers = std::to_array<Field<KernelMetadata, std::uint32_t>>({
    {".kernarg_segment_size", &KernelMetadata::kernargSize},
    {".kernarg_segment_align", &KernelMetadata::kernargAlignment},
    {".group_segment_fixed_size", &KernelMetadata::groupSegmentSize},
    {".private_segment_fixed_size", &KernelMetadata::privateSegmentSize},
    {".wavefront_size", &KernelMetadata::waveSize},
    {".max_flat_workgroup_size", &KernelMetadata::maxWorkGroupSize},
    {".sgpr_count", &KernelMetadata::sgprCount},
    {".vgpr_count", &KernelMetadata::vgprCount},
    {".agpr_count", &KernelMetadata::agprCount},
    {".sgpr_spill_count", &KernelMetadata::sgprSpillCount},
    {".vgpr_spill_count", &KernelMetadata::vgprSpillCount},
});
constexpr auto kKernelTexts = std::to_array<Field<KernelMetadata, std::string>>({
    {".name", &KernelMetadata::name},
    {".symbol", &KernelMetadata::symbol},
});
constexpr auto kSlotNumbers = std::to_array<Field<ArgumentSlot, std::uint32_t>>({
    {".offset", &ArgumentSlot::offset},
    {".size", &ArgumentSlot::size},
});
constexpr auto kSlotTexts = std::to_array<Field<ArgumentSlot, std::string>>({
    {".value_kind", &ArgumentSlot::kind},
    {".address_space", &ArgumentSlot::addressSpace},
    {".name", &ArgumentSlot::name},
    {".type_name", &ArgumentSlot::typeName},
});

/// Fills kernels straight from the parser's events. A library's metadata runs to megabytes, so no tree is
/// built; and the parser recurses, so the depth is limited.
class MetadataReader final : public nlohmann::json::json_sax_t {
public:
    explicit MetadataReader(std::vector<KernelMetadata>& kernels) : m_kernels(kernels) {}

    bool null() override { return true; }
    bool binary(binary_t&) override { return true; }
    bool number_float(number_float_t, const string_t&) override { return true; }
    bool number_integer(number_integer_t value) override {
        return number_unsigned(static_cast<number_unsigned_t>(value));
    }
    bool number_unsigned(number_unsigned_t value) override {
        const auto clamped = static_cast<std::uint32_t>(
            std::min<number_unsigned_t>(value, std::numeric_limits<std::uint32_t>::max()));
        if (place() == Place::Kernel) assign(kKernelNumbers, m_kernels.back(), clamped);
        if (place() == Place::Slot) assign(kSlotNumbers, m_slot, clamped);
        return true;
    }
    bool boolean(bool value) override {
        if (place() == Place::Kernel && m_key == ".uses_dynamic_stack") {
            m_kernels.back().usesDynamicStack = value;
        }
        return true;
    }
    bool string(string_t& value) override {
        if (place() == Place::Kernel) assign(kKernelTexts, m_kernels.back(), value);
        if (place() == Place::Slot) assign(kSlotTexts, m_slot, value);
        return true;
    }
    bool key(string_t& key) override {
        m_key = key;
        return true;
    }

    bool start_object(std::size_t) override {
        switch (place()) {
        case Place::Outside: return enter(Place::Root);
        case Place::KernelList: m_kernels.emplace_back(); return enter(Place::Kernel);
        case Place::SlotList: m_slot = {}; return enter(Place::Slot);
        default: return enter(Place::Ignored);
        }
    }
    bool end_object() override {
        if (place() == Place::Slot) {
            if (m_slot.kind.empty()) return false;
            KernelMetadata& kernel = m_kernels.back();
            (m_slot.kind.starts_with("hidden_") ? kernel.hiddenArguments : kernel.arguments)
                .push_back(m_slot);
        }
        if (place() == Place::Kernel && !isSound(m_kernels.back())) return false;
        return leave();
    }
    bool start_array(std::size_t) override {
        if (place() == Place::Root && m_key == "amdhsa.kernels") return enter(Place::KernelList);
        if (place() == Place::Kernel && m_key == ".args") return enter(Place::SlotList);
        return enter(Place::Ignored);
    }
    bool end_array() override { return leave(); }
    bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception&) override {
        return false;
    }

private:
    enum class Place { Outside, Root, KernelList, Kernel, SlotList, Slot, Ignored };
    static constexpr std::size_t kMaxDepth = 32;

    static bool isSound(const KernelMetadata& kernel) {
        const auto fits = [&](const ArgumentSlot& slot) {
            return std::uint64_t{slot.offset} + slot.size <= kernel.kernargSize;
        };
        return !kernel.symbol.empty() && kernel.kernargSize <= kMaxKernargSize &&
               std::ranges::all_of(kernel.arguments, fits) &&
               std::ranges::all_of(kernel.hiddenArguments, fits);
    }

    template <class Fields, class Owner, class Value>
    void assign(const Fields& fields, Owner& owner, const Value& value) const {
        for (const auto& field : fields) {
            if (field.key == m_key) owner.*field.member = value;
        }
    }

    Place place() const { return m_path.back(); }
    bool enter(Place inner) {
        m_path.push_back(inner);
        return m_path.size() <= kMaxDepth;
    }
    bool leave() {
        m_path.pop_back();
        return true;
    }

    std::vector<KernelMetadata>& m_kernels;
    std::vector<Place> m_path{Place::Outside};
    std::string m_key;
    ArgumentSlot m_slot;
};

}  // namespace

std::uint32_t KernelMetadata::explicitSize() const {
    std::uint32_t end = 0;
    for (const ArgumentSlot& slot : arguments) end = std::max(end, slot.offset + slot.size);
    return end;
}

const ArgumentSlot* KernelMetadata::findHidden(std::string_view kind) const {
    const auto found = std::ranges::find(hiddenArguments, kind, &ArgumentSlot::kind);
    return found == hiddenArguments.end() ? nullptr : &*found;
}

const KernelMetadata* CodeObjectMetadata::findKernel(std::string_view name) const {
    const auto found = std::ranges::find_if(
        kernels, [&](const KernelMetadata& kernel) { return kernel.name == name || kernel.symbol == name; });
    return found == kernels.end() ? nullptr : &*found;
}

CodeObjectMetadata readMetadata(const ElfFile& elf) {
    const std::vector<ByteView> notes = elf.metadataNotes();
    if (notes.empty()) {
        throw Error("The code object (version " + std::to_string(elf.version()) +
                    ") has no kernel metadata that Lanescope can read; build it as version 4 or newer.");
    }
    CodeObjectMetadata metadata;
    for (const ByteView note : notes) {
        MetadataReader reader(metadata.kernels);
        const auto* begin = reinterpret_cast<const std::uint8_t*>(note.data());
        if (!nlohmann::json::sax_parse(begin, begin + note.size(), &reader,
                                       nlohmann::json::input_format_t::msgpack, /*strict=*/false)) {
            throw Error("The code object's kernel metadata is damaged.");
        }
    }
    return metadata;
}

}  // namespace lanescope
