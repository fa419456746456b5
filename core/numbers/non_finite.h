#pragma once

// Decides from a launch's memory alone whether it wrote a NaN or an infinity that it was not given. `check`
// and the recorder share it, so that they blame the same launch.

#include <functional>
#include <span>

#include "core/base/bytes.h"
#include "core/numbers/element_type.h"

namespace lanescope {

/// The part of a region of memory that one pointer stands for. All offsets count from the region's start.
struct TypedRange {
    std::size_t region = 0;
    /// Where the pointer points, and so where an element starts.
    std::uint64_t origin = 0;
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    ElementType type;
    /// The type is not the code's own word, so the bytes may be anything.
    bool isAssumed = false;
    /// It may run on into other data, as in a framework's pool.
    bool isLoose = false;
};

/// Takes ranges that end where their regions do. Each is cut off at the next pointer into its region, and the
/// lowest also stands for what lies below it.
void divideRegions(std::span<TypedRange> ranges);

/// Is given the bytes at an offset of a region, before and after the launch. Returns whether to go on.
using PieceVisitor = std::function<bool(std::uint64_t offset, ByteView before, ByteView after)>;

/// Visits a range's pieces in order. It may leave out those with no NaN or infinity before or after, and
/// with `onlyChanged` those that the launch left as they were.
using PieceReader = std::function<void(const TypedRange& range, bool onlyChanged, const PieceVisitor& visit)>;

struct NonFiniteWrite {
    /// The first one: its range's index, its offset in the region, and its value.
    std::size_t range = 0;
    std::uint64_t offset = 0;
    Scalar scalar = Scalar::Float;
    std::uint64_t bits = 0;
    /// Those like it in the range.
    std::uint64_t count = 0;
    /// The launch's memory or arguments held such a value before it ran.
    bool wasGiven = false;
};

/// `arguments` has its pointers zeroed. A NaN is preferred to an infinity, and what was not given to what
/// was.
std::optional<NonFiniteWrite> findNonFiniteWrite(std::span<const TypedRange> ranges, ByteView arguments,
                                                 const PieceReader& read);

/// Attention kernels pad their rows' log-sum-exp with +inf, and give masked rows -inf.
bool writesInfinitiesOnPurpose(std::string_view kernelName);

/// Whether the launch was given such a value, by the same rule.
bool holdsNonFinite(Finiteness kind, std::span<const TypedRange> ranges, ByteView arguments,
                    const PieceReader& read);

}  // namespace lanescope
