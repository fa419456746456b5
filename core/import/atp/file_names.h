#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace lanescope::atp {

enum class Part : std::uint8_t {
    Unknown,
    Calls,
    Times,
    Sites,
    Markers,
    Packets,
    CommandTimes,
    CopyTimes,
    Own
};

/// What an interrupted run leaves. Its lines have no title, so only its name says what they are.
struct Fragment {
    Part part = Part::Unknown;
    std::int64_t pid = 0;
    std::int64_t tid = 0;
    bool isHsa = false;
};

/// For a name such as "412_413.ocl.apitrace".
std::optional<Fragment> fragmentNamed(const std::filesystem::path& path);

}  // namespace lanescope::atp
