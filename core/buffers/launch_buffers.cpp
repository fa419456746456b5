#include "core/buffers/launch_buffers.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/strings.h"
#include "core/debuginfo/names.h"

namespace lanescope {
namespace {

/// Code that takes any data takes it so.
bool standsForAnything(const Type& pointee) {
    return isOneOf(pointee.name, {"char", "void", "std::byte"});
}

TypePtr withoutExtents(TypePtr type) {
    while (type->kind == Type::Kind::Array && type->name.ends_with(']')) type = TypePtr(type->element);
    return type;
}

LaunchBuffer bufferOf(std::size_t region, std::uint64_t offset, const Allocation& allocation,
                      BufferType type) {
    if (const auto pixel = elementTypeOf(allocation.image); pixel && type.source != TypeSource::Declared)
        type = {*pixel, TypeSource::Declared};
    return {.range = {.region = region,
                      .origin = offset,
                      .end = allocation.size,
                      .type = std::move(type.type),
                      .isAssumed = type.source != TypeSource::Declared},
            .typeSource = type.source};
}

}  // namespace

BufferType typeOfVariable(const LaunchArguments& arguments, const std::string& symbol,
                          const NamedTypes& named) {
    if (const ElementType* type = named.ofArgument(demangle(symbol))) return {*type, TypeSource::Declared};
    if (!arguments.variables || !arguments.variables->contains(symbol)) return {};
    const auto type = elementTypeOf(*withoutExtents(arguments.variables->at(symbol)));
    return type ? BufferType{*type, TypeSource::Declared} : BufferType{};
}

BufferType typeOfBuffer(const ArgumentLeaf* pointer, std::string_view kernelName, const NamedTypes& named) {
    std::optional<ElementType> declared;
    if (pointer != nullptr) {
        for (const std::string& name : {pointer->path, std::to_string(pointer->argument)}) {
            if (const ElementType* type = named.ofArgument(name)) return {*type, TypeSource::Declared};
        }
        const TypePtr& pointee = pointer->value->pointee;
        if (pointee) declared = elementTypeOf(*pointee);
        if (declared && !standsForAnything(*pointee)) return {*declared, TypeSource::Declared};
    }
    // A program has tensors of several types, and the kernel's name knows best which this is.
    const std::optional<Scalar> guess = scalarInKernelName(kernelName);
    const ElementType* assumed = named.ofUntyped();
    if (assumed != nullptr && (!guess || assumed->components.size() > 1))
        return {*assumed, TypeSource::Assumed};
    if (guess)
        return {ElementType::of(*guess), assumed != nullptr ? TypeSource::Assumed : TypeSource::Guessed};
    return {declared.value_or(ElementType{})};
}

std::int64_t LaunchBuffer::indexAt(std::uint64_t offset) const {
    const auto size = static_cast<std::int64_t>(range.type.size);
    const auto distance = static_cast<std::int64_t>(offset - range.origin);
    return distance / size - (distance % size < 0 ? 1 : 0);
}

std::string LaunchBuffer::nameOfElementAt(std::uint64_t offset) const {
    const std::int64_t index = indexAt(offset);
    const Component* part =
        range.type.componentAt(offset - range.origin - static_cast<std::uint64_t>(index) * range.type.size);
    const bool isWord = !name.empty() && name.front() > '9' && !contains(name, " ");
    return fmt::format("{}[{}]{}", isWord ? name : '(' + title + ')', index,
                       part != nullptr ? part->name : "");
}

std::optional<std::size_t> regionOf(std::span<const DumpRegion> regions, std::uint64_t pointer) {
    std::optional<std::size_t> ending;
    for (std::size_t i = 0; i < regions.size() && pointer != 0; ++i) {
        const Allocation& allocation = regions[i].allocation;
        if (allocation.contains(pointer)) return i;
        if (!isNamedByHandle(allocation.kind) && pointer == allocation.address + allocation.size) ending = i;
    }
    return ending;
}

std::vector<LaunchBuffer> listBuffers(const Launch& launch, const LaunchArguments& arguments,
                                      std::string_view kernelName, std::span<const DumpRegion> regions,
                                      const NamedTypes& named) {
    constexpr std::uint32_t kPointerSize = 8;
    std::vector<LaunchBuffer> buffers;
    std::vector<bool> isListed(regions.size());
    for (const ArgumentLeaf& leaf : leavesOf(arguments)) {
        const ArgumentValue& value = *leaf.value;
        const bool mayPoint = value.size == kPointerSize && value.role != ArgumentValue::Role::Local &&
                              value.role != ArgumentValue::Role::Null;
        if (!mayPoint || value.offset + kPointerSize > launch.arguments.size()) continue;
        const std::uint64_t pointer = loadBits(&launch.arguments[value.offset], kPointerSize);
        const std::optional<std::size_t> region = regionOf(regions, pointer);
        if (!region) continue;
        const Allocation& allocation = regions[*region].allocation;
        isListed[*region] = true;
        LaunchBuffer& buffer = buffers.emplace_back(bufferOf(
            *region, pointer - allocation.address, allocation, typeOfBuffer(&leaf, kernelName, named)));
        buffer.name = leaf.path;
        buffer.title = leaf.title();
        buffer.argument = leaf.argument;
        buffer.argumentOffset = value.offset;
        buffer.isWholeArgument = leaf.isWholeArgument;
        buffer.isConst =
            value.type.starts_with("const ") || containsAny(value.qualifiers, {"const", "read_only"});
    }
    const BufferType untyped = typeOfBuffer(nullptr, kernelName, named);
    for (std::size_t i = 0; i < regions.size(); ++i) {
        if (isListed[i]) continue;
        const Allocation& allocation = regions[i].allocation;
        const bool isVariable = !allocation.name.empty();
        LaunchBuffer& buffer = buffers.emplace_back(bufferOf(
            i, 0, allocation, isVariable ? typeOfVariable(arguments, allocation.name, named) : untyped));
        buffer.title = describeAllocation(allocation);
        buffer.name = isVariable ? demangle(allocation.name) : buffer.title;
    }

    std::vector<TypedRange> ranges;
    ranges.reserve(buffers.size());
    for (LaunchBuffer& buffer : buffers) ranges.push_back(std::move(buffer.range));
    divideRegions(ranges);
    for (std::size_t i = 0; i < buffers.size(); ++i) buffers[i].range = std::move(ranges[i]);
    return buffers;
}

const LaunchBuffer* bufferAt(std::span<const LaunchBuffer> buffers, std::size_t region,
                             std::uint64_t offset) {
    const LaunchBuffer* best = nullptr;
    for (const LaunchBuffer& buffer : buffers) {
        if (buffer.range.region != region || offset < buffer.range.begin || offset >= buffer.range.end)
            continue;
        // Of aliases, the one that may be written through.
        if (best == nullptr || (best->isConst && !buffer.isConst)) best = &buffer;
    }
    return best;
}

}  // namespace lanescope
