#pragma once

#include <functional>
#include <string_view>

#include "core/import/assembler.h"
#include "core/import/input.h"

namespace lanescope::perfetto {

/// For one packet. Perfetto compresses half a mebibyte at a time.
inline constexpr std::size_t kMaxUnpacked = std::size_t{256} << 20;
/// Throws OverLimit.
[[noreturn]] void refuseLargePacket();

/// Visits the file's packets, and in place of a compressed one those within it. A packet that is damaged, or
/// for which `visit` throws protozero::exception, is counted as skipped. Throws OverLimit or Cancelled.
void forEachPacket(const import::Input& input, const Progress& progress, import::Assembler& assembler,
                   const std::function<void(std::string_view)>& visit);

}  // namespace lanescope::perfetto
