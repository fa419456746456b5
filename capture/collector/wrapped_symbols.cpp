#include "capture/collector/collector.h"

namespace lanescope {

std::vector<std::string> wrappedHipSymbols() {
    static constexpr const char* kSymbols[] = {
#include "hip_symbols.inc"
    };
    return {std::begin(kSymbols), std::end(kSymbols)};
}

}  // namespace lanescope
