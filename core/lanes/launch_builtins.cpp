#include "core/lanes/launch_builtins.h"

namespace lanescope::lanes {
namespace {

using expression::basicType;
using expression::Value;

template <class T>
Value holding(TypePtr type, const T& content) {
    const ByteView bytes = std::as_bytes(std::span(&content, 1));
    return {.type = std::move(type), .bytes = {bytes.begin(), bytes.end()}};
}

Value dim3Value(Dim3 size) {
    static const TypePtr type =
        std::make_shared<const Type>(Type{.kind = Type::Kind::Struct,
                                          .name = "dim3",
                                          .size = sizeof size,
                                          .members = {{"x", basicType("unsigned int"), 0},
                                                      {"y", basicType("unsigned int"), 32},
                                                      {"z", basicType("unsigned int"), 64}}});
    return holding(type, size);
}

using Sizes = std::array<std::uint64_t, 3>;

Sizes sizesOf(Dim3 size) {
    return {size.x, size.y, size.z};
}

Value sizesValue(const Sizes& sizes) {
    static const TypePtr type = expression::arrayOf(basicType("unsigned long"), 3);
    return holding(type, sizes);
}

}  // namespace

std::optional<Value> findBuiltin(std::string_view name, const Launch& launch,
                                 const interpreter::Dispatch& dispatch, const interpreter::WorkGroup& group,
                                 Dim3 workItem) {
    const interpreter::DispatchSettings& settings = dispatch.settings();
    if (name == "threadIdx") return dim3Value(workItem);
    if (name == "blockIdx") return dim3Value(group.id());
    if (name == "blockDim") return dim3Value(group.size());
    if (name == "gridDim") return dim3Value(dispatch.groupCount());
    if (name == "warpSize") return expression::valueOf(basicType("int"), dispatch.waveSize());
    if (name == "get_local_id") return sizesValue(sizesOf(workItem));
    if (name == "get_group_id") return sizesValue(sizesOf(group.id()));
    if (name == "get_local_size") return sizesValue(sizesOf(group.size()));
    if (name == "get_num_groups") return sizesValue(sizesOf(dispatch.groupCount()));
    if (name == "get_global_size") return sizesValue(sizesOf(settings.grid));
    Sizes position = launch.range.value_or(WorkRange{}).offset;
    if (name == "get_global_offset") return sizesValue(position);
    if (name != "get_global_id") return std::nullopt;
    for (std::size_t axis = 0; axis < position.size(); ++axis)
        position[axis] +=
            sizesOf(group.id())[axis] * sizesOf(settings.groupSize)[axis] + sizesOf(workItem)[axis];
    return sizesValue(position);
}

}  // namespace lanescope::lanes
