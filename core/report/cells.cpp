#include "core/report/cells.h"

#include "core/base/text.h"
#include "core/debuginfo/names.h"
#include "core/trace/catalog.h"

namespace lanescope::report {
namespace {

constexpr std::size_t kLongestLabel = 160;
constexpr std::size_t kLongestForm = 16 << 10;

}  // namespace

Cell textCell(std::string_view text) {
    Cell cell{elided(text, kLongestLabel)};
    if (text.size() > kLongestLabel) cell.forms.emplace_back("Full text", elided(text, kLongestForm));
    return cell;
}

Cell countCell(std::uint64_t count) {
    return {formatCount(count), static_cast<double>(count)};
}

Cell timeCell(Time time) {
    return {time == 0 ? "0" : formatDuration(time), static_cast<double>(time)};
}

Cell shareCell(double share) {
    return {formatPercent(share), share};
}

Cell bytesCell(std::uint64_t bytes) {
    return {formatBytes(bytes), static_cast<double>(bytes)};
}

Cell rateCell(double bytesPerSecond) {
    return bytesPerSecond > 0 ? Cell{formatRate(bytesPerSecond), bytesPerSecond} : Cell{};
}

Cell kernelCell(std::string_view name, std::string_view mangled) {
    Cell cell{elided(shortKernelName(name), kLongestLabel)};
    if (cell.text != name) cell.forms.emplace_back("Full name", elided(name, kLongestForm));
    if (!mangled.empty()) cell.forms.emplace_back("Mangled name", elided(mangled, kLongestForm));
    return cell;
}

bool hasRoom(Table& table) {
    if (table.rows.size() < kMostRows) return true;
    ++table.omitted;
    return false;
}

Plot::Curve curveOf(const Series& series, Time origin, std::string name, Rgb color) {
    Plot::Curve curve{std::move(name), color, {}, series.values()};
    if (curve.y.empty()) return curve;
    for (std::size_t i = 0; i < curve.y.size(); ++i)
        curve.x.push_back(static_cast<double>(series.bin(i).begin - origin));
    curve.x.push_back(static_cast<double>(series.range().end - origin));
    curve.y.push_back(curve.y.back());
    return curve;
}

Names::Names(const Trace& trace) : m_trace(trace) {
    for (const Kernel& kernel : trace.catalog().kernels) {
        if (kernel.mangledName != kernel.name) m_mangled.emplace(kernel.name, kernel.mangledName);
    }
}

Cell Names::cell(EventKind kind, StringId name) const {
    return kind == EventKind::Kernel ? kernelCell(m_trace.text(name), mangled(name))
                                     : textCell(m_trace.text(name));
}

std::string_view Names::mangled(StringId name) const {
    const auto found = m_mangled.find(m_trace.text(name));
    return found == m_mangled.end() ? std::string_view() : found->second;
}

std::optional<Link> Names::linkTo(EventId id) const {
    const std::optional<PlacedEvent> event = m_trace.event(id);
    return event ? std::optional(Link{{event->start, event->end}, id}) : std::nullopt;
}

}  // namespace lanescope::report
