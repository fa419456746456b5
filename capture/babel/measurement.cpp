#include "capture/babel/measurement.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/base/error.h"
#include "core/base/text.h"

namespace lanescope::babel {
namespace {

using Clock = std::chrono::steady_clock;
using Order = TestPlan::Order;

/// With Nstream the values nearly double in an iteration, and a float's Dot must not overflow.
constexpr std::uint64_t kRoundLength = 32;
constexpr std::uint64_t kSmallestSwept = 4096;
constexpr std::uint64_t kUsualElements = 1 << 25;
constexpr std::uint64_t kUsualIterations = 100;
constexpr std::uint64_t kEmulatedElements = 1 << 18;
constexpr std::uint64_t kEmulatedIterations = 10;

double secondsSince(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

std::uint64_t dividedUp(std::uint64_t number, std::uint64_t divisor) {
    return (number + divisor - 1) / divisor;
}

/// docs/babel.md has the measurements behind these. AMD's are those of the ROCm Validation Suite.
Shape shapeFor(const TestPlan& plan, const DeviceFacts& device) {
    const bool isAmd = device.api == Api::Hip || device.name.starts_with("gfx");
    const std::uint32_t largest = std::bit_floor(std::max(device.maxGroupSize, 1U));
    if (plan.groupSize > largest) {
        throw Error(fmt::format("{} has work-groups of at most {}, and not {}.", describe(device), largest,
                                *plan.groupSize));
    }
    return {.isFloat = plan.isFloat,
            .groupSize =
                static_cast<std::uint32_t>(plan.groupSize.value_or(std::min(isAmd ? 1024U : 512U, largest))),
            .words = static_cast<std::uint32_t>(plan.words.value_or(4)),
            .chunks = static_cast<std::uint32_t>(plan.chunks.value_or(device.isCpu ? 1 : 2)),
            .streamsLoads = plan.streamsLoads.value_or(isAmd),
            .streamsStores = plan.streamsStores.value_or(isAmd)};
}

/// Of Dot, Start and Check, whose work-items loop: as many as the device holds at once.
std::uint64_t mostLoopingGroups(const Shape& shape, const DeviceFacts& device) {
    constexpr std::uint64_t kItemsOfUnit = 2048;
    return std::max(device.units, 1U) *
           std::max<std::uint64_t>(kItemsOfUnit / std::max(shape.groupSize, 32U), 1);
}

void allocate(Device& device, const DeviceFacts& facts, const Shape& shape, std::uint64_t elements) {
    const std::uint64_t size = shape.elementSize();
    const std::uint64_t vectors = dividedUp(elements, shape.width());
    const std::uint64_t array = vectors * shape.width() * size;
    const Device::Room room = device.room();
    if (3 * array > room.total || array > room.piece) {
        throw Error(fmt::format(
            "Three arrays of {} elements need {} each, and {} has room for {} each; use an array size under "
            "{}.",
            formatCount(elements), formatBytes(array), describe(facts),
            formatBytes(std::min(room.total / 3, room.piece)), std::min(room.total / 3, room.piece) / size));
    }
    if (dividedUp(vectors, shape.chunks) > UINT32_MAX - shape.groupSize ||
        dividedUp(vectors, shape.chunks * shape.groupSize) > INT32_MAX)
        throw Error(
            "Those arrays need more work-items than a launch can have; use more chunks or dwords for each.");
    device.compile(shape);
    try {
        device.allocate({array, array, array, 6 * kPeriod * size, mostLoopingGroups(shape, facts) * size});
    } catch (const Error& error) {
        throw Error(
            fmt::format("{} has too little memory for three arrays of {}; use a smaller array size. {}",
                        describe(facts), formatBytes(array), error.what()));
    }
}

/// The run of one size.
class Run {
public:
    Run(Device& device, const TestPlan& plan, Validator& validator, Measurement begun,
        const MeasurementListener& listener)
        : m_device(device),
          m_plan(plan),
          m_validator(validator),
          m_result(std::move(begun)),
          m_listener(listener),
          m_shape(m_result.shape),
          m_vectors(dividedUp(m_result.elements, m_shape.width())),
          m_loopingGroups(
              std::min(mostLoopingGroups(m_shape, m_result.device), dividedUp(m_vectors, m_shape.groupSize))),
          m_iterations(
              plan.iterations.value_or(m_result.device.isEmulated ? kEmulatedIterations : kUsualIterations)),
          m_sums(m_loopingGroups * m_shape.elementSize()) {
        for (const Kernel kernel : plan.kernels)
            m_result.kernels.push_back({kernel, factsOf(kernel).weight() * m_result.arrayBytes()});
        m_recent = m_result.kernels;
    }

    Measurement run() && {
        m_device.write(Buffer::Table, 0, m_validator.tableFor(0));
        // Some drivers compile a kernel at its first launch.
        if (m_plan.order == Order::Sustained || m_plan.order == Order::WholeLoop) {
            launch(Kernel::Start);
            for (const Kernel kernel : m_plan.kernels) timed(kernel, 1);
        }
        m_start = Clock::now();
        for (bool isLast = false; !isLast && !m_result.mismatch;) {
            launch(Kernel::Start);
            m_device.finish();
            const std::uint64_t length =
                m_plan.order == Order::Classic ? interleavedRound() : isolatedRound();
            isLast = isDone();
            validate(length, isLast);
        }
        sample(true);
        if (!m_result.mismatch) timeRuntimeCopy();
        return std::move(m_result);
    }

private:
    bool isDone() const {
        if (m_result.iterations < 2) return false;
        return m_listener.shouldStop() || (m_plan.duration ? Clock::now() - m_start >= *m_plan.duration
                                                           : m_result.iterations >= m_iterations);
    }

    void launch(Kernel kernel) {
        const bool loops = kernel >= Kernel::Dot;
        m_device.launch(kernel,
                        loops ? m_loopingGroups : dividedUp(m_vectors, m_shape.groupSize * m_shape.chunks),
                        m_result.elements);
    }

    double timed(Kernel kernel, std::uint64_t launches) {
        const Clock::time_point start = Clock::now();
        for (std::uint64_t i = 0; i < launches; ++i) launch(kernel);
        if (kernel != Kernel::Dot) {
            m_device.finish();
            return secondsSince(start);
        }
        m_device.read(Buffer::Out, 0, m_sums);
        long double sum = 0;
        for (std::size_t group = 0; group < m_loopingGroups; ++group)
            sum += m_validator.elementOf(m_sums, group);
        m_dot = static_cast<double>(sum);
        return secondsSince(start);
    }

    void runKernel(std::size_t index, std::uint64_t launches, bool counts) {
        const double seconds = timed(m_plan.kernels[index], launches);
        if (!counts) return;
        m_result.kernels[index].add(seconds, launches);
        m_recent[index].add(seconds, launches);
        sample(false);
    }

    std::uint64_t interleavedRound() {
        std::uint64_t length = 0;
        do {
            for (std::size_t index = 0; index < m_plan.kernels.size(); ++index)
                runKernel(index, 1, m_result.iterations > 0);
            ++m_result.iterations;
        } while (++length < kRoundLength && !isDone());
        return length;
    }

    std::uint64_t isolatedRound() {
        // A run of a given duration starts with short rounds, since it may not have time for a whole one.
        const std::uint64_t wanted = m_plan.duration ? std::max<std::uint64_t>(m_result.iterations, 2)
                                                     : m_iterations - m_result.iterations;
        const std::uint64_t length = std::min(wanted, kRoundLength);
        for (std::size_t index = 0; index < m_plan.kernels.size(); ++index) {
            if (m_plan.order == Order::Sustained) {
                runKernel(index, length, true);
                continue;
            }
            for (std::uint64_t i = 0; i < length; ++i)
                runKernel(index, 1, m_result.iterations + i > 0 || m_plan.order == Order::WholeLoop);
        }
        m_result.iterations += length;
        return length;
    }

    void validate(std::uint64_t length, bool isLast) {
        const std::size_t size = m_shape.elementSize();
        Bytes flag(size);
        m_device.write(Buffer::Table, 0, m_validator.tableFor(length));
        m_device.write(Buffer::Out, 0, flag);
        launch(Kernel::Check);
        m_device.read(Buffer::Out, 0, flag);
        const bool isFlagged = m_validator.elementOf(flag, 0) != 0;
        if (isFlagged || isLast)
            m_result.mismatch = m_validator.compareArrays(m_device, m_result.elements, length);
        if (isFlagged && !m_result.mismatch) m_result.mismatch = Mismatch{.array = "check"};
        if (m_result.mismatch || m_plan.kernels.back() != Kernel::Dot) return;
        // The tree in each work-group, and the products' own rounding, are in the last term.
        const std::uint64_t additions =
            dividedUp(m_vectors, m_loopingGroups * m_shape.groupSize) * m_shape.width() + 32;
        m_result.mismatch = m_validator.compareDot(m_dot, m_result.elements, length, additions);
    }

    void sample(bool isLast) {
        constexpr double kShortestMoment = 0.1;
        constexpr double kMostSamples = 500;
        if (!m_plan.duration) return;
        const double now = secondsSince(m_start);
        const double moment =
            std::max(kShortestMoment, std::chrono::duration<double>(*m_plan.duration).count() / kMostSamples);
        if (isLast ? !m_result.samples.empty() : now - m_sampled < moment) return;
        m_sampled = now;
        for (KernelTimes& recent : m_recent) {
            if (recent.count == 0) continue;
            m_result.samples.push_back(
                {recent.kernel, now, static_cast<double>(recent.bytes) / recent.mean()});
            if (m_listener.sampled) m_listener.sampled(m_result.samples.back());
            recent = {recent.kernel, recent.bytes};
        }
    }

    void timeRuntimeCopy() {
        KernelTimes times{Kernel::Copy, 2 * m_result.arrayBytes()};
        for (std::uint64_t i = 0; i < std::min(m_result.iterations, kUsualIterations); ++i) {
            const Clock::time_point start = Clock::now();
            m_device.copy(Buffer::C, Buffer::A, m_result.arrayBytes());
            m_device.finish();
            if (i > 0) times.add(secondsSince(start));
        }
        m_result.runtimeCopy = times;
    }

    Device& m_device;
    const TestPlan& m_plan;
    Validator& m_validator;
    Measurement m_result;
    const MeasurementListener& m_listener;
    Shape m_shape;
    std::uint64_t m_vectors;
    std::uint64_t m_loopingGroups;
    std::uint64_t m_iterations;
    Bytes m_sums;
    double m_dot = 0;
    Clock::time_point m_start;
    /// Since the last sample, and when that was.
    std::vector<KernelTimes> m_recent;
    double m_sampled = 0;
};

}  // namespace

void KernelTimes::add(double seconds, std::uint64_t launches) {
    const double each = seconds / static_cast<double>(launches);
    min = count == 0 ? each : std::min(min, each);
    max = std::max(max, each);
    total += seconds;
    count += launches;
}

void measure(Device& device, const DeviceFacts& facts, const TestPlan& plan,
             const MeasurementListener& listener) {
    requireValid(plan);
    const Shape shape = shapeFor(plan, facts);
    std::vector<std::uint64_t> sizes{
        plan.elements.value_or(facts.isEmulated ? kEmulatedElements : kUsualElements)};
    allocate(device, facts, shape, sizes.front());
    while (plan.sweeps && sizes.front() / 2 >= kSmallestSwept) sizes.insert(sizes.begin(), sizes.front() / 2);
    if (listener.ready) listener.ready();
    Validator validator(plan);
    for (const std::uint64_t elements : sizes) {
        Measurement result = Run(device, plan, validator, {facts, shape, elements}, listener).run();
        // Launches that were timed together have only their mean.
        for (KernelTimes& times : result.kernels) {
            if (plan.order == Order::Sustained || plan.order == Order::WholeLoop)
                times.min = times.max = times.mean();
        }
        listener.measured(result);
        if (result.mismatch || listener.shouldStop()) return;
    }
}

}  // namespace lanescope::babel
