// Triton's matrix products and attention, against the host's arithmetic.

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "core/interpreter/scheduler.h"
#include "core/numbers/scalar.h"
#include "tests/support/paths.h"
#include "tests/unit/interpreter/test_device.h"

namespace lanescope::test {
namespace {

/// Random numbers below 2 in size, in one format.
struct Tensor {
    Tensor(Scalar scalar, std::size_t count, std::uint64_t seed) {
        std::mt19937_64 random(seed);
        while (values.size() < count) {
            const std::uint64_t bits = random() >> (64 - 8 * sizeOf(scalar));
            const double value = toDouble(scalar, bits);
            if (!(std::fabs(value) > 0.01 && std::fabs(value) < 2)) continue;
            values.push_back(value);
            for (unsigned i = 0; i < sizeOf(scalar); ++i)
                bytes.push_back(static_cast<std::uint8_t>(bits >> 8 * i));
        }
    }

    std::vector<double> values;
    std::vector<std::uint8_t> bytes;
};

/// Triton adds two pointers of its own, and keeps the size of the LDS outside the code object.
void launch(const std::string& file, const char* kernel, std::uint32_t ldsSize, Dim3 groups,
            std::vector<Argument> arguments) {
    TestDevice device(sourcePath("tests/fixtures/triton/" + file + ".co"));
    const std::uint32_t size = file.find("gfx9") != std::string::npos ? 256 : 128;
    arguments.insert(arguments.end(), 2, Argument(0));
    auto settings = device.prepare(kernel, {groups.x * size, groups.y, 1}, {size, 1, 1}, arguments);
    settings.ldsSize = ldsSize;
    const auto fault = interpreter::runInOrder({device.memory(), settings});
    ASSERT_FALSE(fault) << file << ": " << fault->description << ' ' << fault->instruction;
}

TEST(Triton, MatrixProducts) {
    struct Build {
        const char* file;
        Scalar scalar;
        std::uint32_t ldsSize;
    };
    // No size is a multiple of its tile's.
    constexpr std::size_t kRows = 80;
    constexpr std::size_t kColumns = 112;
    constexpr std::size_t kDepth = 144;
    for (const auto& [file, scalar, ldsSize] : {Build{"matmul_fp16.gfx942", Scalar::Half, 4096},
                                                {"matmul_buffer_fp16.gfx942", Scalar::Half, 8192},
                                                {"matmul_bf16.gfx942", Scalar::BFloat16, 4096},
                                                {"matmul_fp8e4b8.gfx942", Scalar::Fp8E4M3Fnuz, 2048},
                                                {"matmul_fp32.gfx942", Scalar::Float, 16384},
                                                {"matmul_async_fp32.gfx942", Scalar::Float, 49152},
                                                {"matmul_bf16.gfx90a", Scalar::BFloat16, 4096},
                                                {"matmul_buffer_fp16.gfx1100", Scalar::Half, 8192},
                                                {"matmul_bf16.gfx1100", Scalar::BFloat16, 8192},
                                                {"matmul_buffer_fp16.gfx1030", Scalar::Half, 8192}}) {
        Tensor a(scalar, kRows * kDepth, 1);
        Tensor b(scalar, kDepth * kColumns, 2);
        std::vector<float> c(kRows * kColumns, NAN);
        launch(file, "matmul", ldsSize, {2, 2, 1}, {a.bytes, b.bytes, c, kRows, kColumns, kDepth});
        // Triton multiplies singles with the digits of halves.
        const double tolerance = scalar == Scalar::Float ? 0.05 : 1e-4;
        for (std::size_t i = 0; i < c.size(); ++i) {
            double sum = 0;
            for (std::size_t k = 0; k < kDepth; ++k)
                sum += a.values[i / kColumns * kDepth + k] * b.values[k * kColumns + i % kColumns];
            ASSERT_NEAR(c[i], sum, tolerance) << file << ", element " << i;
        }
    }
}

TEST(Triton, CausalAttention) {
    constexpr std::size_t kLength = 128;
    constexpr std::size_t kWidth = 64;
    constexpr float kScale = 0.5F;
    Tensor q(Scalar::Half, kLength * kWidth, 1);
    Tensor k(Scalar::Half, kLength * kWidth, 2);
    Tensor v(Scalar::Half, kLength * kWidth, 3);
    std::vector<double> expected(kLength * kWidth);
    for (std::size_t row = 0; row < kLength; ++row) {
        double total = 0;
        for (std::size_t seen = 0; seen <= row; ++seen) {
            double score = 0;
            for (std::size_t i = 0; i < kWidth; ++i)
                score += q.values[row * kWidth + i] * k.values[seen * kWidth + i];
            const double weight = std::exp(score * kScale);
            total += weight;
            for (std::size_t i = 0; i < kWidth; ++i)
                expected[row * kWidth + i] += weight * v.values[seen * kWidth + i];
        }
        for (std::size_t i = 0; i < kWidth; ++i) expected[row * kWidth + i] /= total;
    }
    for (const std::string target : {"gfx942", "gfx90a", "gfx1100", "gfx1030"}) {
        std::vector<float> out(expected.size(), NAN);
        launch("attention." + target, "attention", target == "gfx1100" ? 8192 : 12288, {2, 1, 1},
               {q.bytes, k.bytes, v.bytes, out, kLength, std::bit_cast<std::uint32_t>(kScale)});
        for (std::size_t i = 0; i < out.size(); ++i)
            ASSERT_NEAR(out[i], expected[i], 2e-3) << target << ", element " << i;
    }
}

}  // namespace
}  // namespace lanescope::test
