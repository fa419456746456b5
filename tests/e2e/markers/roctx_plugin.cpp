// Brings a ROCTX of its own, in a library of an unknown name, and calls it as soon as it is loaded.

#include <cstdio>

#include "tests/e2e/markers/roctx.h"

namespace {

[[gnu::constructor]] void markLoading() {
    std::printf("pushed %d\n", roctxRangePushA("loading"));
    std::printf("popped %d\n", roctxRangePop());
}

}  // namespace
