#pragma once

// Asks one of the clGet...Info functions, given all of its arguments up to the name of the value:
//
//     query<cl_context>(real::clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)
//
// These are the recorder's own calls, so the program's error callback does not hear of one that fails.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "capture/guest/call.h"
#include "capture/opencl/api.h"
#include "core/base/bytes.h"

namespace lanescope::opencl {

template <class T, class Getter, class... Keys>
std::optional<T> query(Getter get, Keys... keys) {
    const guest::OwnCalls own;
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
    if (get(keys..., sizeof(T), &value, nullptr) != CL_SUCCESS) return std::nullopt;
    return value;
}

/// Empty if there is no answer.
template <class T, class Getter, class... Keys>
std::vector<T> queryList(Getter get, Keys... keys) {
    constexpr std::size_t kSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression)
    const guest::OwnCalls own;
    std::size_t size = 0;
    if (get(keys..., 0, nullptr, &size) != CL_SUCCESS || size < kSize) return {};
    std::vector<T> values(size / kSize);
    if (get(keys..., values.size() * kSize, values.data(), nullptr) != CL_SUCCESS) return {};
    return values;
}

template <class Getter, class... Keys>
std::string queryText(Getter get, Keys... keys) {
    const std::vector<char> letters = queryList<char>(get, keys...);
    const std::string_view text(letters.data(), letters.size());
    return std::string(text.substr(0, text.find('\0')));
}

/// Gives `answer` as such a function would.
inline cl_int answerQuery(ByteView answer, std::size_t room, void* value, std::size_t* size) {
    if (value && room < answer.size()) return CL_INVALID_VALUE;
    if (value) std::ranges::copy(answer, static_cast<std::byte*>(value));
    if (size) *size = answer.size();
    return CL_SUCCESS;
}

}  // namespace lanescope::opencl
