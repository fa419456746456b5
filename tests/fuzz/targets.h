#pragma once

// What the fuzzer feeds. A target takes any bytes, and may refuse them with Error; all else is a fault.

#include <span>
#include <string_view>

namespace lanescope::fuzz {

struct Target {
    std::string_view name;
    void (*feed)(std::string_view input);
};

std::span<const Target> targets();

/// False if the target refused the input.
bool takes(const Target& target, std::string_view input);

/// Starts each file of an input that holds several. Its name and a newline follow.
inline constexpr std::string_view kFileMark = "\n~~~~FILE ";

/// One file of any format, or several after kFileMark.
void feedFiles(std::string_view input);
/// The chunks of a process, each after kFileMark.
void feedSpool(std::string_view input);
/// A bundle, a code object or a cubin.
void feedCodeObject(std::string_view input);
/// A byte that chooses the GPU, and machine code.
void feedMachineCode(std::string_view input);
/// Lines of commands.
void feedConsole(std::string_view input);
void feedExpression(std::string_view input);
void feedDebuggerOutput(std::string_view input);
/// A line of options, and source.
void feedOpenClSource(std::string_view input);
void feedSymbol(std::string_view input);

}  // namespace lanescope::fuzz
