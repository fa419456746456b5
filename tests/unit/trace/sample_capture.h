#pragma once

// The small capture that tests/fixtures/format-1.lsc holds. It has every kind of section, definition and
// value, and a dumped launch that can be replayed. The fixture never changes, so neither may what is expected
// of it.

#include <filesystem>
#include <string>

#include "core/trace/trace.h"

namespace lanescope::test {

inline constexpr std::string_view kFormat1Fixture = "tests/fixtures/format-1.lsc";

/// `image` is the gfx90a code object of the sample's source file.
void writeSample(const std::filesystem::path& path, ByteView image);
/// Checks all that the sample holds.
void expectSample(const Trace& trace);

/// The bytes of the fixture.
std::string fixtureBytes();
/// The message of the Error that `action` throws, or nothing.
std::string errorOf(const std::function<void()>& action);

}  // namespace lanescope::test
