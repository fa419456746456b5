#include "tests/e2e/cuda/stand_in/kernels.h"

#include <unistd.h>

#include "tests/device/programs/kernels.h"

namespace stand_in {
namespace {

template <class... Parameters>
Kernel describe(std::string name, void (*body)(Variables&, Parameters...)) {
    Kernel kernel{std::move(name)};
    std::size_t end = 0;
    const auto place = [&](std::size_t size, std::size_t alignment) {
        kernel.slots.push_back({(end + alignment - 1) / alignment * alignment, size});
        end = kernel.slots.back().offset + size;
    };
    (place(sizeof(Parameters), alignof(Parameters)), ...);  // NOLINT(bugprone-sizeof-expression)
    kernel.run = [body](Variables& variables, void** arguments) {
        [&]<std::size_t... Index>(std::index_sequence<Index...>) {
            body(variables, *static_cast<Parameters*>(arguments[Index])...);
        }(std::index_sequence_for<Parameters...>());
    };
    return kernel;
}

template <int Times>
void add(Variables&, int* total, int step) {
    *total += Times * step;
}

void scaleViews(Variables& variables, Views views) {
    for (int i = 0; i < views.count; ++i) views.output[i] = views.input[i] * variables.factors[i % 4];
    ++variables.runs;
    ++variables.hidden;
}

void sumLinks(Variables&, const Link* first, int* total) {
    for (const Link* link = first; link; link = link->next) *total += static_cast<int>(link->value);
}

void waitForFlag(Variables&, const volatile int* flag, int* seen) {
    while (*flag == 0) ::usleep(1000);
    *seen = *flag;
}

}  // namespace

const std::vector<Kernel>& allKernels() {
    static const auto* const kernels = new std::vector{
        describe("_Z6addOnePii", add<1>),
        describe("_Z8addTwicePii", add<2>),
        describe("_Z9addThricePii", add<3>),
        describe(
            "_Z4marki", +[](Variables&, int) {}),
        describe("_Z10scaleViews5Views", scaleViews),
        describe("_Z8sumLinksPK4LinkPi", sumLinks),
        describe("_Z11waitForFlagPVKiPi", waitForFlag),
        describe(
            "store", +[](Variables&, int* target, int value) { *target = value; }),
    };
    return *kernels;
}

}  // namespace stand_in
