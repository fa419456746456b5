#pragma once

// The two records of a call. call.cpp compiles this once for all functions. Where the table and the function
// are constants, as in forwardFrequent(), what the table says is worked out by the compiler.

#include <bit>

#include "capture/guest/call.h"
#include "capture/guest/pointed_values.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {

template <class Record>
[[gnu::always_inline]] inline void storeOneWord(Record record, Time time) {
    spool::storeWords(
        Record::kType, sizeof record, spool::slotOf(Record::kType),
        [&](auto take) { take(std::bit_cast<std::uint64_t>(record)); }, [&] { return time; });
}

/// False if it was dropped. At most `MaxPointed` of the function's values are texts or arrays.
template <std::size_t MaxPointed>
[[gnu::always_inline]] inline bool storeCallEntry(const FunctionTable& table, std::uint16_t function,
                                                  const std::byte* arguments) {
    const FunctionInfo& info = table.functions[function];
    const PointedValues<MaxPointed> pointed(
        info.hasText ? table.valuesOf(info).subspan(info.firstText) : std::span<const ValueInfo>(), arguments,
        table.maxArrayBytes);
    const auto record =
        std::bit_cast<std::uint64_t>(spool::CallEntryRecord{table.idOf(function), callingThread.depth});
    const auto giveWords = [&](auto take) __attribute__((always_inline)) {
        take(record);
        giveAsWords(arguments, info.argumentBytes, take);
        pointed.giveWords(take);
    };
    const auto giveTime = []() __attribute__((always_inline)) { return spool::now(); };
    const std::size_t size = sizeof record + spool::padded(info.argumentBytes) + pointed.storedSize();
    return spool::storeWords(spool::RecordType::CallEntry, size, spool::slotForShape(function), giveWords,
                             giveTime);
}

[[gnu::always_inline]] inline spool::CallExitRecord callExitRecord(const FunctionTable& table,
                                                                   const FunctionInfo& info,
                                                                   std::int32_t status) {
    const bool failed = status != 0 && status != table.harmlessCode && !info.reportsEarlierError;
    return {.result = status, .flags = static_cast<std::uint8_t>(failed ? spool::CallExitRecord::Failed : 0)};
}

}  // namespace lanescope::guest
