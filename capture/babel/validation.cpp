#include "capture/babel/validation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "core/base/text.h"

namespace lanescope::babel {
namespace {

template <typename Real>
void step(Kernel kernel, Real& a, Real& b, Real& c) {
    const auto scalar = static_cast<Real>(kScalar);
    switch (kernel) {
    case Kernel::Write: c = 0; break;
    case Kernel::Copy: c = a; break;
    case Kernel::Mul: b = scalar * c; break;
    case Kernel::Add: c = a + b; break;
    case Kernel::Triad: a = std::fma(scalar, c, b); break;
    case Kernel::Nstream: a += std::fma(scalar, c, b); break;
    default: break;
    }
}

template <typename Real>
Bytes makeTable(const TestPlan& plan, std::uint64_t iterations) {
    // BabelStream starts c at 0, where a Write that did nothing would pass.
    constexpr std::array kStarts{0.1, 0.2, 0.3};
    std::vector<Real> table(6 * kPeriod);
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): runs are to be alike.
    std::normal_distribution<Real> normal;
    for (std::size_t i = 0; i < 3 * kPeriod && plan.data != TestPlan::Data::Zero; ++i) {
        table[i] =
            plan.data == TestPlan::Data::Normal ? normal(random) : static_cast<Real>(kStarts[i / kPeriod]);
        table[3 * kPeriod + i] = table[i];
    }
    const std::size_t kernels = plan.kernels.size();
    for (std::uint64_t done = 0; done < iterations * kernels; ++done) {
        const Kernel kernel =
            plan.kernels[plan.order == TestPlan::Order::Classic ? done % kernels : done / iterations];
        for (std::size_t i = 3 * kPeriod; i < 4 * kPeriod; ++i)
            step(kernel, table[i], table[i + kPeriod], table[i + 2 * kPeriod]);
    }
    const ByteView bytes = std::as_bytes(std::span(table));
    return {bytes.begin(), bytes.end()};
}

}  // namespace

std::string describe(const Mismatch& mismatch) {
    if (mismatch.array == "check")
        return "Validation failed: the device read a wrong element, which was right when it was read again.";
    if (!mismatch.index)
        return fmt::format("Validation failed: Dot gives {}, and must give {}.", mismatch.value,
                           mismatch.expected);
    return fmt::format("Validation failed: {}[{}] is {}, and must be {}. In all, {} wrong.", mismatch.array,
                       *mismatch.index, mismatch.value, mismatch.expected,
                       formatCount(mismatch.count, "element is", "elements are"));
}

Validator::Validator(const TestPlan& plan)
    : m_plan(plan), m_elementSize(plan.isFloat ? sizeof(float) : sizeof(double)) {}

const Bytes& Validator::tableFor(std::uint64_t iterations) {
    Bytes& table = m_tables[iterations];
    if (table.empty())
        table = m_plan.isFloat ? makeTable<float>(m_plan, iterations) : makeTable<double>(m_plan, iterations);
    return table;
}

double Validator::elementOf(ByteView bytes, std::size_t index) const {
    const auto read = [&](auto value) -> double {
        std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
        return value;
    };
    return m_plan.isFloat ? read(0.0F) : read(0.0);
}

std::optional<Mismatch> Validator::compareArrays(Device& device, std::uint64_t elements,
                                                 std::uint64_t iterations) {
    constexpr std::uint64_t kElementsAtOnce = 512 * kPeriod;
    const ByteView table = tableFor(iterations);
    std::optional<Mismatch> first;
    Bytes piece;
    for (const Buffer array : {Buffer::A, Buffer::B, Buffer::C}) {
        const ByteView due =
            table.subspan((3 + toNumber(array)) * kPeriod * m_elementSize, kPeriod * m_elementSize);
        for (std::uint64_t begin = 0; begin < elements; begin += kElementsAtOnce) {
            const std::uint64_t count = std::min(kElementsAtOnce, elements - begin);
            piece.resize(count * m_elementSize);
            device.read(array, begin * m_elementSize, piece);
            for (std::uint64_t period = 0; period < count; period += kPeriod) {
                const std::uint64_t length = std::min(kPeriod, count - period);
                if (std::memcmp(&piece[period * m_elementSize], due.data(), length * m_elementSize) == 0)
                    continue;
                for (std::uint64_t i = 0; i < length; ++i) {
                    const double value = elementOf(piece, period + i);
                    if (value == elementOf(due, i)) continue;
                    if (!first)
                        first = {std::string(1, "abc"[toNumber(array)]), begin + period + i, value,
                                 elementOf(due, i)};
                    ++first->count;
                }
            }
        }
    }
    return first;
}

std::optional<Mismatch> Validator::compareDot(double sum, std::uint64_t elements, std::uint64_t iterations,
                                              std::uint64_t additions) {
    const ByteView table = tableFor(iterations);
    long double expected = 0;
    long double size = 0;
    for (std::uint64_t i = 0; i < kPeriod; ++i) {
        const std::uint64_t repeats = elements / kPeriod + (i < elements % kPeriod ? 1 : 0);
        const long double term = static_cast<long double>(elementOf(table, 3 * kPeriod + i)) *
                                 elementOf(table, 4 * kPeriod + i) * repeats;
        expected += term;
        size += std::abs(term);
    }
    const double epsilon =
        m_plan.isFloat ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
    if (std::abs(sum - expected) <= size * epsilon * additions) return std::nullopt;
    return Mismatch{"dot", std::nullopt, sum, static_cast<double>(expected)};
}

}  // namespace lanescope::babel
