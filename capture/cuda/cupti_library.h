#pragma once

// The one copy of CUPTI in the process.

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>

#include <optional>
#include <string>

// clang-format off
#define LANESCOPE_CUPTI_FUNCTIONS(X)                 \
    X(cuptiActivityDisable)                          \
    X(cuptiActivityEnable)                           \
    X(cuptiActivityFlushAll)                         \
    X(cuptiActivityGetNextRecord)                    \
    X(cuptiActivityGetNumDroppedRecords)             \
    X(cuptiActivityRegisterCallbacks)                \
    X(cuptiActivityRegisterTimestampCallback)        \
    X(cuptiActivitySetAttribute)                     \
    X(cuptiEnableCallback)                           \
    X(cuptiGetDeviceId)                              \
    X(cuptiGetGraphNodeId)                           \
    X(cuptiGetResultString)                          \
    X(cuptiGetStreamIdEx)                            \
    X(cuptiGetVersion)                               \
    X(cuptiSubscribe)                                \
    X(cuptiUnsubscribe)
// clang-format on

namespace lanescope::cuda {

struct Cupti {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define LANESCOPE_MEMBER(name) decltype(&::name) name = nullptr;
    LANESCOPE_CUPTI_FUNCTIONS(LANESCOPE_MEMBER)
#undef LANESCOPE_MEMBER
};

/// Valid once loadCupti() has succeeded.
extern constinit Cupti cupti;

/// Takes the copy that the program has loaded, or else the one that it brings, or else a toolkit's, and
/// stores its version. Returns what stood in the way and what to do about it, as the end of a sentence.
std::optional<std::string> loadCupti();

/// Such as "CUPTI_ERROR_NOT_INITIALIZED".
std::string nameOf(CUptiResult result);

}  // namespace lanescope::cuda
