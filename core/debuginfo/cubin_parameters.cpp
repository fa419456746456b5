#include "core/debuginfo/cubin_parameters.h"

#include "core/debuginfo/known_types.h"
#include "core/debuginfo/mangled_types.h"

namespace lanescope {
namespace {

using Kind = Type::Kind;

/// Tells which slots the parameters that DWARF lists can be for.
class Slots {
public:
    Slots(std::string_view kernel, std::span<const std::uint32_t> sizes)
        : m_sizes(sizes), m_mangled(parametersFromMangledName(kernel).value_or(std::vector<Parameter>())) {}

    /// For each parameter, the first slot that it can have, or the last. Nothing if some have none.
    std::optional<std::vector<std::size_t>> assign(const std::vector<Parameter>& listed, bool fromEnd) const {
        const auto place = [&](std::size_t step, std::size_t count) {
            return fromEnd ? count - 1 - step : step;
        };
        std::vector<std::size_t> slots(listed.size());
        std::size_t done = 0;
        for (std::size_t step = 0; step < m_sizes.size() && done < listed.size(); ++step) {
            const std::size_t slot = place(step, m_sizes.size());
            if (fits(*listed[place(done, listed.size())].type, slot))
                slots[place(done++, listed.size())] = slot;
        }
        return done == listed.size() ? std::optional(slots) : std::nullopt;
    }

private:
    bool fits(const Type& type, std::size_t slot) const {
        if (type.size != 0 && type.size != m_sizes[slot]) return false;
        if (m_mangled.size() != m_sizes.size()) return true;
        return (type.kind == Kind::Pointer) == (m_mangled[slot].type->kind == Kind::Pointer);
    }

    std::span<const std::uint32_t> m_sizes;
    std::vector<Parameter> m_mangled;
};

}  // namespace

CubinParameters::CubinParameters(const Cubin& cubin)
    : m_reader(cubin.sections()), m_functions(m_reader.readFunctionOffsets()) {}

std::optional<std::vector<Parameter>> CubinParameters::find(std::string_view kernel,
                                                            std::span<const std::uint32_t> sizes) const {
    const auto function = m_functions.find(kernel);
    if (function == m_functions.end()) return std::nullopt;
    std::vector<Parameter> listed = m_reader.readParameters(function->second);
    if (listed.size() == sizes.size()) return listed;

    const Slots slots(kernel, sizes);
    const auto first = slots.assign(listed, false);
    const auto last = slots.assign(listed, true);
    if (!first || !last) return std::nullopt;
    std::vector<Parameter> parameters(sizes.size(), {{}, debuginfo::makeType(Kind::Opaque, {}, 0)});
    for (std::size_t i = 0; i < listed.size(); ++i) {
        // No name is better than one that may be its neighbour's.
        if ((*first)[i] == (*last)[i]) parameters[(*first)[i]] = std::move(listed[i]);
    }
    return parameters;
}

}  // namespace lanescope
