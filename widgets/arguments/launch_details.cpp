#include "widgets/arguments/launch_details.h"

#include "core/arguments/arguments.h"
#include "core/arguments/image_text.h"
#include "core/base/text.h"
#include "core/debuginfo/names.h"
#include "widgets/common/plain_text.h"

namespace lanescope {
namespace {

constexpr std::size_t kMostOpenChildren = 8;

/// What an API calls the parts of a launch.
struct Terms {
    const char* group;
    const char* groups;
    const char* items;
    const char* eachItem;
    const char* lds;
    const char* privateMemory;
};

constexpr Terms kHipTerms{"Work-group",    "work-groups", "work-items",
                          "per work-item", "LDS",         "Private memory"};
constexpr Terms kOpenClTerms{"Work-group",    "work-groups",  "work-items",
                             "per work-item", "local memory", "Private memory"};
constexpr Terms kCudaTerms{"Block", "blocks", "threads", "per thread", "shared memory", "Local memory"};

QString bytesText(std::uint64_t bytes) {
    return displayText(formatBytes(bytes));
}

/// The allocation comes first, since it says more than the address.
void describePointer(Detail& detail, const ArgumentValue::Target& target) {
    const Allocation& memory = target.allocation;
    const bool isHandle = isNamedByHandle(memory.kind);
    const QString address = hexText(memory.address + target.offset);
    detail.value = displayText(describeAllocation(memory));
    if (target.offset > 0) detail.value += QString(" + %1").arg(target.offset);
    if (target.parent) detail.value += " of " + displayText(describeAllocation(*target.parent));
    if (memory.image.width > 0) {
        detail.value += ", " + displayText(describeImage(memory.image));
    } else {
        detail.value += isHandle ? ", " + bytesText(memory.size) : " (" + address + ')';
    }
    detail.children = {{isHandle ? "Handle" : "Address", address}};
    if (!isHandle || target.parent) {
        detail.children.push_back(
            {"Offset", displayText(formatCount(isHandle ? memory.offset : target.offset, "byte"))});
    }
    detail.children.push_back({"Allocated", displayText(formatCount(memory.size, "byte"))});
    if (memory.image.width > 0)
        detail.children.push_back({"Image type", displayText(imageTypeName(memory.image))});
    detail.startsFolded = true;
}

Detail detailOf(const ArgumentValue& value, std::size_t position) {
    Detail detail{value.name.empty() ? QString("#%1").arg(position) : displayText(value.name),
                  displayText(value.text), displayText(value.qualifiers + ' ' + value.type).trimmed()};
    for (const ArgumentValue& child : value.children)
        detail.children.push_back(detailOf(child, detail.children.size()));
    detail.startsFolded = detail.children.size() > kMostOpenChildren;
    if (value.target && value.kind == ArgumentValue::Kind::Pointer) describePointer(detail, *value.target);
    if (value.target) detail.pointer = value.offset;
    return detail;
}

QString joined(const std::array<std::uint64_t, 3>& numbers, std::uint32_t dimensions, const char* separator) {
    QStringList parts;
    for (std::uint32_t i = 0; i < std::clamp(dimensions, 1U, 3U); ++i)
        parts << QString::number(numbers.at(i));
    return parts.join(separator);
}

void addResources(std::vector<Detail>& rows, const KernelResources& needs, const Terms& terms) {
    constexpr std::uint32_t kUnknown = KernelResources::kUnknown;
    if (needs.staticLds != kUnknown)
        rows.push_back({QString("Static ") + terms.lds, bytesText(needs.staticLds)});
    if (needs.registers != kUnknown)
        rows.push_back({"Registers", QString::number(needs.registers), terms.eachItem});
    if (needs.privateBytes != kUnknown)
        rows.push_back({terms.privateMemory, bytesText(needs.privateBytes), terms.eachItem});
}

/// "main.cpp:42", or else "libfoo.so+0x1a2b".
QString placeOf(const HostFrame& frame) {
    if (frame.file.empty()) return displayText(frame.module).section('/', -1) + '+' + hexText(frame.offset);
    return displayText(frame.file).section('/', -1) + ':' + QString::number(frame.line);
}

}  // namespace

Detail argumentsOf(const LaunchArguments& arguments) {
    Detail section{"Kernel arguments"};
    for (const ArgumentValue& value : arguments.values)
        section.children.push_back(detailOf(value, section.children.size()));
    if (arguments.values.empty())
        section.value = arguments.source == LaunchArguments::Source::None ? "unknown" : "none";
    return section;
}

Detail geometryOf(const Launch& launch, const Kernel& kernel) {
    const Terms& terms = kernel.api == Api::Cuda     ? kCudaTerms
                         : kernel.api == Api::OpenCl ? kOpenClTerms
                                                     : kHipTerms;
    std::vector<Detail> rows;
    if (const std::optional<WorkRange>& range = launch.range) {
        rows.push_back({"Global size", joined(range->size, range->dimensions, " × "), terms.items});
        if (range->offset != decltype(range->offset){})
            rows.push_back({"Global offset", joined(range->offset, range->dimensions, ", ")});
    } else if (launch.workItems) {
        rows.push_back({"Whole grid", displayText(formatDim3(*launch.workItems)), terms.items});
    }
    if (launch.block.x == 0) {
        rows.push_back(
            {terms.group, launch.range || kernel.api == Api::OpenCl ? "left to the driver" : "not recorded"});
    } else {
        rows.push_back({"Grid", displayText(formatDim3(launch.grid)), terms.groups});
        rows.push_back({terms.group, displayText(formatDim3(launch.block)), terms.items});
    }
    if (launch.cluster.x != 0)
        rows.push_back({"Cluster", displayText(formatDim3(launch.cluster)), terms.groups});
    if (launch.dynamicLds > 0)
        rows.push_back({QString("Dynamic ") + terms.lds, bytesText(launch.dynamicLds)});
    addResources(rows, kernel.resources, terms);
    if (launch.cooperative) rows.push_back({"Cooperative", "yes"});
    return {.name = "Geometry", .children = std::move(rows)};
}

std::optional<Detail> callSiteOf(const CallStack& stack) {
    const HostFrame* site = stack.callSite();
    if (!site) return std::nullopt;
    Detail section{"Call site", placeOf(*site)};
    if (!site->function.empty()) section.children.push_back({"Function", displayText(site->function)});
    section.children.push_back({"File", displayText(site->file.empty() ? site->module : site->file)});
    Detail frames{"Stack", displayText(formatCount(stack.frames.size(), "frame"))};
    for (const HostFrame& frame : stack.frames) {
        frames.children.push_back(
            {QString("#%1").arg(frames.children.size()),
             frame.function.empty() ? "?" : displayText(shortKernelName(frame.function)), placeOf(frame)});
    }
    frames.startsFolded = frames.children.size() > kMostOpenChildren;
    section.children.push_back(std::move(frames));
    return section;
}

}  // namespace lanescope
