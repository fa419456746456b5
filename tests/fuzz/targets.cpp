#include "tests/fuzz/targets.h"

#include <array>

#include "tests/fuzz/exercise.h"

namespace lanescope::fuzz {

std::span<const Target> targets() {
    // Formats are told by their content, so the importers' targets differ only in their seeds.
    static constexpr auto kTargets = std::to_array<Target>({{"lsc", feedFiles},
                                                            {"json", feedFiles},
                                                            {"csv", feedFiles},
                                                            {"sqlite", feedFiles},
                                                            {"perfetto", feedFiles},
                                                            {"atp", feedFiles},
                                                            {"logs", feedFiles},
                                                            {"launch", feedFiles},
                                                            {"spool", feedSpool},
                                                            {"code", feedCodeObject},
                                                            {"interpreter", feedMachineCode},
                                                            {"console", feedConsole},
                                                            {"expression", feedExpression},
                                                            {"mi", feedDebuggerOutput},
                                                            {"opencl", feedOpenClSource},
                                                            {"symbol", feedSymbol}});
    return kTargets;
}

bool takes(const Target& target, std::string_view input) {
    return attempt([&] { target.feed(input); });
}

}  // namespace lanescope::fuzz
