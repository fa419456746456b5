#pragma once

#include <limits>

namespace lanescope {

/// The sum of two amounts that are not negative, or the type's maximum. A file can hold any numbers.
template <typename Number>
constexpr Number saturatingAdd(Number a, Number b) {
    Number sum{};
    return __builtin_add_overflow(a, b, &sum) ? std::numeric_limits<Number>::max() : sum;
}

template <typename Number>
constexpr void addTo(Number& sum, Number amount) {
    sum = saturatingAdd(sum, amount);
}

}  // namespace lanescope
