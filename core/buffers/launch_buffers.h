#pragma once

// The memory of a dumped launch as the kernel sees it: arrays of elements, each under the name of its
// pointer.

#include "core/arguments/arguments.h"
#include "core/buffers/buffer_types.h"
#include "core/numbers/non_finite.h"

namespace lanescope {

enum class TypeSource : std::uint8_t {
    /// Nothing says, so it is shown as bytes.
    None,
    /// From the kernel's name. That is enough to show it by, and not to find fault with.
    Guessed,
    /// --dtype TYPE.
    Assumed,
    /// The code, or --dtype ARGUMENT=TYPE.
    Declared,
};

struct BufferType {
    ElementType type;
    TypeSource source = TypeSource::None;
};

/// For a pointer among the arguments; or with none, for memory that nothing describes.
BufferType typeOfBuffer(const ArgumentLeaf* pointer, std::string_view kernelName, const NamedTypes& named);

BufferType typeOfVariable(const LaunchArguments& arguments, const std::string& symbol,
                          const NamedTypes& named);

struct LaunchBuffer {
    /// As ArgumentLeaf::path, a global's name, or else "device allocation 3".
    std::string name;
    /// For a sentence: "argument 'out'", "global 'table'".
    std::string title;
    /// The argument that it is, or is within, and its pointer's place in Launch::arguments.
    std::optional<std::uint32_t> argument;
    std::uint32_t argumentOffset = 0;
    bool isWholeArgument = false;
    bool isConst = false;
    /// Its region counts among the dump's.
    TypedRange range;
    TypeSource typeSource = TypeSource::None;

    std::uint64_t size() const { return range.end - range.origin; }
    /// "out[17].x" for the byte at this offset of its region.
    std::string nameOfElementAt(std::uint64_t offset) const;
    /// It is below 0 for one that lies before the pointer.
    std::int64_t indexAt(std::uint64_t offset) const;
};

/// The region that holds what a word points at or, failing that, ends there.
std::optional<std::size_t> regionOf(std::span<const DumpRegion> regions, std::uint64_t pointer);

/// One for each pointer among the arguments, in their order, and then one for each region that has none.
std::vector<LaunchBuffer> listBuffers(const Launch& launch, const LaunchArguments& arguments,
                                      std::string_view kernelName, std::span<const DumpRegion> regions,
                                      const NamedTypes& named);

/// The buffer that stands for this byte of a region. Every byte has one.
const LaunchBuffer* bufferAt(std::span<const LaunchBuffer> buffers, std::size_t region, std::uint64_t offset);

}  // namespace lanescope
