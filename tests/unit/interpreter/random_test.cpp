// Random kernels, on the interpreter and compiled for the host.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "core/base/error.h"
#include "core/interpreter/scheduler.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"
#include "tests/unit/interpreter/random_kernel.h"
#include "tests/unit/interpreter/test_device.h"

namespace lanescope::test {
namespace {

using Words = std::vector<std::uint64_t>;

/// A whole wave of either size, and one that is not.
constexpr std::uint32_t kItems = 69;

/// LANESCOPE_RANDOM_KERNELS says how many to try.
std::uint64_t seedCount() {
    const char* given = std::getenv("LANESCOPE_RANDOM_KERNELS");
    return given != nullptr ? std::stoull(given) : 2;
}

class RandomKernels : public testing::TestWithParam<std::uint64_t> {
protected:
    std::filesystem::path compile(const std::string& output, std::vector<std::string> options) const {
        options.insert(options.begin(), {LANESCOPE_CLANG, "-std=c++17", "-w", "-ffp-contract=off"});
        options.insert(options.end(), {m_source, "-o", m_folder / output});
        const ProcessResult result = runProcess(options);
        if (result.status != 0) throw Error(result.err);
        return m_folder / output;
    }

    Words runOnHost(const Words& in, std::uint64_t uniform) const {
        const std::unique_ptr<void, int (*)(void*)> library(
            ::dlopen(compile("host.so", {"-shared", "-fPIC"}).c_str(), RTLD_NOW), ::dlclose);
        const auto item = reinterpret_cast<void (*)(const std::uint64_t*, std::uint64_t*, std::uint64_t)>(
            ::dlsym(library.get(), "item"));
        Words out(in.size());
        for (std::size_t first = 0; first < in.size(); first += kRandomKernelWords)
            item(&in[first], &out[first], uniform);
        return out;
    }

    ScratchFolder m_folder;
    const std::string m_source = m_folder.write("kernel.cpp", randomKernel(GetParam()));
};

TEST_P(RandomKernels, AgreeWithTheHost) {
    std::mt19937_64 random(GetParam());
    Words in(kItems * kRandomKernelWords);
    for (std::uint64_t& word : in) {
        word = random();
        word = random() % 3 == 0 ? word >> random() % 64 : word;
    }
    const std::uint64_t uniform = random();
    const Words expected = runOnHost(in, uniform);

    std::uint64_t turn = GetParam();
    for (const auto& [processor, isWide] : {std::pair<std::string, bool>{"gfx90a", true},
                                            {"gfx942", true},
                                            {"gfx1030", false},
                                            {"gfx1030", true},
                                            {"gfx1100", false},
                                            {"gfx1100", true}}) {
        const std::string level = "-O" + std::to_string(turn++ % 4);
        SCOPED_TRACE(testing::Message() << processor << (isWide ? " wave64 " : " wave32 ") << level);
        TestDevice device(compile(
            "device.co",
            {"-x", "hip", "--cuda-device-only", "--no-gpu-bundle-output", "-nogpulib", "-nogpuinc", "-c",
             level, "--offload-arch=" + processor, isWide ? "-mwavefrontsize64" : "-mno-wavefrontsize64"}));
        Words out(in.size());
        const auto fault = interpreter::runInOrder(
            {device.memory(), device.prepare("run", {kItems, 1, 1}, {kItems, 1, 1}, {in, out, uniform})});
        ASSERT_FALSE(fault) << fault->description << ' ' << fault->instruction;
        const auto [got, wanted] = std::ranges::mismatch(out, expected);
        EXPECT_TRUE(got == out.end())
            << "word " << got - out.begin() << std::hex << " is " << *got << ", not " << *wanted;
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomKernels, testing::Range(std::uint64_t{0}, seedCount()));

}  // namespace
}  // namespace lanescope::test
