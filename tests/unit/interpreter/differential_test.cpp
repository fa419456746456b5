// Runs the same source on the interpreter, for each architecture and level of optimisation, and on the host.

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "core/interpreter/scheduler.h"
#include "tests/unit/interpreter/kernels/lane_programs.h"
#include "tests/unit/interpreter/test_device.h"

namespace lanescope::test {
namespace {

/// Takes the host's results, and compares each with the interpreter's.
class Judge {
public:
    Judge(const Inputs& inputs, const uint64_t* interpreted, unsigned& mismatches)
        : m_inputs(inputs), m_next(interpreted), m_mismatches(mismatches) {}

    template <class T>
    void exact(T expected, int line = __builtin_LINE()) {
        check(expected, *m_next == toBits(expected), line);
    }

    template <class T>
    void near(T expected, unsigned units, int line = __builtin_LINE()) {
        const uint64_t a = rank<T>(*m_next);
        const uint64_t b = rank<T>(toBits(expected));
        check(expected, greater(a, b) - lesser(a, b) <= units, line);
    }

private:
    static constexpr unsigned kMostReported = 8;

    /// Numbers the floats in order, with one number for both zeros.
    template <class T>
    static uint64_t rank(uint64_t bits) {
        constexpr uint64_t kSign = uint64_t{1} << (8 * sizeof(T) - 1);
        return bits < kSign ? kSign + bits : kSign - (bits - kSign);
    }

    template <class T>
    void check(T expected, bool agrees, int line) {
        const uint64_t bits = *m_next++;
        if (agrees || (isNan(expected) && isNan(fromBits<T>(bits)))) return;
        if (++m_mismatches > kMostReported) return;
        ADD_FAILURE_AT("lane_programs.h", line)
            << std::hex << sizeof(T) << " bytes: got " << bits << ", expected " << toBits(expected)
            << " from " << m_inputs.a << ", " << m_inputs.b << ", " << m_inputs.c;
    }

    template <class T>
    static bool isNan(T value) {
        return isnan(static_cast<double>(value));
    }

    Inputs m_inputs;
    const uint64_t* m_next;
    unsigned& m_mismatches;
};

using Random = std::mt19937_64;

uint64_t randomInteger(Random& random) {
    switch (random() % 4) {
    case 0: return (uint64_t{1} << random() % 64) + random() % 3 - 1;
    case 1: return random() % 9 - 4;
    case 2: return random() >> random() % 64;
    default: return random();
    }
}

/// Favours zeros, denormals, infinities, NaNs, ties and the neighbours of them all.
template <unsigned ExponentBits, unsigned FractionBits>
uint64_t randomFloat(Random& random) {
    constexpr uint64_t kTop = (1 << ExponentBits) - 1;
    constexpr uint64_t kFraction = (uint64_t{1} << FractionBits) - 1;
    const std::array<uint64_t, 6> exponents{random() % 2,
                                            kTop - random() % 3,
                                            random() % kTop,
                                            kTop / 2 + random() % 16 - 8,
                                            kTop / 2 + random() % 4 - 2,
                                            random() % FractionBits};
    const std::array<uint64_t, 4> fractions{0, randomInteger(random), random() << random() % FractionBits,
                                            random()};
    const uint64_t sign = random() % 2;
    const uint64_t exponent = exponents[random() % exponents.size()];
    return (sign << ExponentBits | exponent) << FractionBits |
           (fractions[random() % fractions.size()] & kFraction);
}

uint64_t randomHalves(Random& random) {
    const uint64_t low = randomFloat<5, 10>(random);
    return low | randomFloat<5, 10>(random) << 16;
}

uint64_t randomSingles(Random& random) {
    const uint64_t low = randomFloat<8, 23>(random);
    return low | randomFloat<8, 23>(random) << 32;
}

constexpr auto randomDouble = randomFloat<11, 52>;

class Differential : public testing::TestWithParam<const char*> {
protected:
    /// `--gtest_shuffle --gtest_repeat=N` tries other inputs each time.
    void compare(std::string_view kernel, void (*onHost)(Inputs, Judge&), uint64_t (*draw)(Random&)) {
        const bool byGroup = kernel.ends_with("_by_group");
        const uint32_t count = byGroup ? 400 : 8000;
        Random random(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1);
        std::vector<Inputs> inputs(count);
        for (Inputs& each : inputs) each = {draw(random), draw(random), draw(random)};
        std::vector<uint64_t> results(count * kMaxResults);

        TestDevice device(std::string("lane_programs_") + GetParam());
        // A hundred work-items are one whole wave and one that is not.
        const interpreter::Dispatch dispatch(
            device.memory(),
            device.prepare(kernel, {count, 1, 1}, {byGroup ? 1U : 100U, 1, 1}, {inputs, results}));
        const auto fault = interpreter::runInOrder(dispatch);
        ASSERT_FALSE(fault) << fault->description << " " << fault->instruction;

        unsigned mismatches = 0;
        for (uint32_t i = 0; i < count; ++i) {
            Judge judge(inputs[i], &results[i * kMaxResults], mismatches);
            onHost(inputs[i], judge);
        }
        EXPECT_EQ(mismatches, 0) << kernel;
    }
};

TEST_P(Differential, Integers) {
    compare("integers_by_lane", integers, randomInteger);
    compare("integers_by_group", integers, randomInteger);
}

TEST_P(Differential, FieldsOfWords) {
    compare("fields_by_lane", fields, randomInteger);
    compare("fields_by_group", fields, randomInteger);
}

TEST_P(Differential, Halves) {
    compare("halves_by_lane", halves, randomHalves);
}

TEST_P(Differential, Singles) {
    compare("singles_by_lane", singles, randomSingles);
}

TEST_P(Differential, Doubles) {
    compare("doubles_by_lane", doubles, randomDouble);
}

TEST_P(Differential, MathsLibrary) {
    compare("singleMaths_by_lane", singleMaths, randomSingles);
    compare("doubleMaths_by_lane", doubleMaths, randomDouble);
}

TEST_P(Differential, LoopsCallsAndLocalArrays) {
    compare("control_by_lane", control, randomInteger);
    compare("control_by_group", control, randomInteger);
}

INSTANTIATE_TEST_SUITE_P(Levels, Differential,
                         testing::Values("O0", "O1", "O2", "O3", "gfx942", "gfx1030", "gfx1100",
                                         "gfx1100_wave64"),
                         [](const auto& level) { return level.param; });

}  // namespace
}  // namespace lanescope::test
