#include "core/performance/kernel_shapes.h"

#include <algorithm>

#include "core/trace/saturating.h"

namespace lanescope {
namespace {

constexpr std::size_t kMostShapes = 1 << 18;
/// About as many as the largest GPUs have compute units.
constexpr std::uint64_t kManyGroups = 256;

}  // namespace

std::size_t ShapeMeter::Hash::operator()(const Key& key) const {
    static_assert(std::has_unique_object_representations_v<Key>);
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(&key), sizeof key});
}

void ShapeMeter::add(const Work& work) {
    if (work.event.kind != EventKind::Kernel || work.needs == KernelNeeds{}) return;
    const Key key{work.event.name, work.device, work.needs};
    if (m_shapes.size() == kMostShapes && !m_shapes.contains(key)) return;
    KernelShape& shape = m_shapes.try_emplace(key, key.name, key.device, key.needs).first->second;
    const Time duration = work.event.duration();
    ++shape.count;
    addTo(shape.time, duration);
    shape.mostGroups = std::max(shape.mostGroups, work.groups);
    if (work.groups >= kManyGroups) addTo(shape.timeOfLarge, duration);
    if (duration <= shape.exampleDuration) return;
    shape.example = work.id;
    shape.exampleDuration = duration;
}

std::vector<KernelShape> ShapeMeter::finish(const Trace& trace) const {
    std::vector<KernelShape> shapes;
    for (const auto& [key, measured] : m_shapes) {
        KernelShape& shape = shapes.emplace_back(measured);
        const Track& device = trace.track(shape.device);
        if (const auto architecture = architectureOf(device))
            shape.occupancy = occupancyOf(*architecture, shape.needs);
        const std::uint64_t size = shape.needs.groupSize;
        if (const std::uint64_t wave = waveSizeOf(device, shape.needs);
            wave > 0 && size != KernelNeeds::kUnknown)
            shape.idleLanes = 1 - shareOf(size, (size + wave - 1) / wave * wave);
    }
    std::ranges::sort(shapes, [](const KernelShape& a, const KernelShape& b) {
        return std::tie(b.time, a.name, a.device, a.needs) < std::tie(a.time, b.name, b.device, b.needs);
    });
    return shapes;
}

}  // namespace lanescope
