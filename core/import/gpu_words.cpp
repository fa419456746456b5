#include "core/import/gpu_words.h"

#include <string>

#include "core/base/decimal.h"
#include "core/base/strings.h"
#include "core/exchange/record.h"

namespace lanescope::import {
namespace {

/// Whether the name is the prefix and then a capitalised word.
bool continues(std::string_view name, std::string_view prefix) {
    return name.starts_with(prefix) && name.size() > prefix.size() && name[prefix.size()] >= 'A' &&
           name[prefix.size()] <= 'Z';
}

}  // namespace

CopyDirection directionIn(std::string_view name) {
    constexpr std::size_t kLongestName = 128;
    std::string word;
    for (const char letter : name.substr(0, kLongestName)) {
        if (letter != '_' && letter != ' ') word += toLower(letter);
    }
    if (containsAny(word, {"htod", "h2d", "hosttodevice", "htoa", "writebuffer", "writeimage"}))
        return CopyDirection::HostToDevice;
    if (containsAny(word, {"dtoh", "d2h", "devicetohost", "atoh", "readbuffer", "readimage"}))
        return CopyDirection::DeviceToHost;
    if (containsAny(word, {"dtod", "d2d", "devicetodevice", "ptop", "p2p", "dtoa", "atod", "atoa",
                           "copybuffer", "copyimage"}))
        return CopyDirection::DeviceToDevice;
    return containsAny(word, {"htoh", "h2h", "hosttohost"}) ? CopyDirection::HostToHost
                                                            : CopyDirection::Unknown;
}

EventKind kindOfAmdOperation(std::string_view operation) {
    const auto isWord = [&](std::string_view word) {
        // Old runtimes put "hcMemcpy" where later ones have "Copy".
        for (const std::string_view prefix : {"Copy", "hcMemcpy"}) {
            if (operation.starts_with(prefix) && operation.substr(prefix.size()).starts_with(word))
                return true;
        }
        return false;
    };
    if (isWord("HostTo") || isWord("DeviceTo") ||
        isOneOf(operation, {"async-copy", "CopyBuffer", "CopyImage", "CopyBufferToImage", "CopyImageToBuffer",
                            "ReadBuffer", "WriteBuffer", "ReadImage", "WriteImage", "SvmMemcpy"}))
        return EventKind::Copy;
    if (isOneOf(operation, {"FillBuffer", "FillImage", "SvmMemFill"})) return EventKind::Fill;
    return isOneOf(operation,
                   {"Marker", "InternalMarker", "Barrier", "StreamWait", "StreamWrite", "<barrier packet>"})
               ? EventKind::Command
               : EventKind::Kernel;
}

EventKind kindOfOpenClCommand(std::string_view function) {
    if (containsAny(function, {"NDRangeKernel", "EnqueueTask", "NativeKernel"})) return EventKind::Kernel;
    if (containsAny(function, {"Fill", "Memset"})) return EventKind::Fill;
    return containsAny(function, {"EnqueueRead", "EnqueueWrite", "EnqueueCopy", "Memcpy"})
               ? EventKind::Copy
               : EventKind::Command;
}

std::optional<Api> apiOfFunction(std::string_view name) {
    if (name.starts_with("__")) name.remove_prefix(2);
    if (continues(name, "hip") || name.starts_with("hsa_") || name.starts_with("hip_")) return Api::Hip;
    if (continues(name, "cuda") || continues(name, "cu")) return Api::Cuda;
    return continues(name, "cl") ? std::optional(Api::OpenCl) : std::nullopt;
}

std::optional<std::int64_t> firstNumberIn(std::string_view text) {
    const auto begin = std::ranges::find_if(text, isDigit);
    return parseInteger({begin, std::find_if_not(begin, text.end(), isDigit)});
}

std::optional<std::int64_t> agentIn(FieldSpan row, std::string_view name) {
    const FieldValue* agent = findField(row, name);
    if (!agent) return std::nullopt;
    return agent->isText() ? firstNumberIn(agent->text) : agent->asInteger();
}

Time takeTime(Fields& row, std::string_view name) {
    const Time time = row.takeInteger(name).value_or(0);
    return time > 0 ? time : Record::kNoTime;
}

}  // namespace lanescope::import
