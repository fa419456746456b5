#include "capture/emulator/queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "capture/emulator/host_process.h"
#include "core/base/error.h"

namespace lanescope::emulator {
namespace {

constexpr std::size_t kPacketSize = 64;

std::uint8_t typeOf(std::uint16_t header) {
    return header >> HSA_PACKET_HEADER_TYPE;
}

const amd_queue_t& sharedPartOf(const hsa_queue_t* handle) {
    return *reinterpret_cast<const amd_queue_t*>(handle);
}

bool waitForAny(const hsa_barrier_or_packet_t& packet, const std::stop_token& stop) {
    const std::vector<Signal*> signals = signalsOf(packet.dep_signal);
    const auto anyIsZero = [&signals] {
        return std::ranges::any_of(signals, [](const Signal* signal) { return signal->value() == 0; });
    };
    return signals.empty() || waitFor(signals, anyIsZero, stop);
}

bool waitForValue(const hsa_amd_barrier_value_packet_t& packet, const std::stop_token& stop) {
    Signal* signal = Signal::from(packet.signal);
    const SignalCondition condition{static_cast<hsa_signal_condition_t>(packet.cond), packet.value};
    return !signal ||
           waitFor({&signal, 1}, [&] { return condition.holdsFor(signal->value() & packet.mask); }, stop);
}

}  // namespace

/// Every kind has its header first and its completion signal last.
union Queue::Packet {
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrierAnd;
    hsa_barrier_or_packet_t barrierOr;
    hsa_amd_barrier_value_packet_t barrierValue;
};

Queue::Queue(Memory& memory, SignalPool& signals, KernelRunner& kernels, std::uint32_t size,
             hsa_queue_type32_t type, std::uint64_t id)
    : m_memory(memory),
      m_signals(signals),
      m_kernels(kernels),
      m_ring(Pages::zeroed(size * kPacketSize)),
      m_doorbell(signals.create(0)) {
    static_assert(sizeof(Packet) == kPacketSize);
    for (Packet& packet : std::span(reinterpret_cast<Packet*>(m_ring.data()), size)) {
        packet.dispatch.header = HSA_PACKET_TYPE_INVALID;
    }
    m_shared.hsa_queue = {.type = type,
                          .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                          .base_address = m_ring.data(),
                          .doorbell_signal = m_doorbell.handle(),
                          .size = size,
                          .id = id};
    m_shared.group_segment_aperture_base_hi = interpreter::kSharedAperture >> 32;
    m_shared.private_segment_aperture_base_hi = interpreter::kPrivateAperture >> 32;

    m_memory.share({m_ring.data(), size * kPacketSize}, "a queue's packets");
    m_memory.share({reinterpret_cast<std::byte*>(&m_shared), sizeof m_shared}, "a queue");
    m_thread.emplace("gpu-queue", [this](const auto& stop) { run(stop); });
}

Queue::~Queue() {
    m_thread.reset();
    m_memory.unmap(reinterpret_cast<std::uint64_t>(&m_shared));
    m_memory.unmap(reinterpret_cast<std::uint64_t>(m_ring.data()));
    m_signals.release(m_doorbell);
}

std::atomic_ref<std::uint64_t> Queue::readIndex(const hsa_queue_t* handle) {
    return std::atomic_ref(const_cast<std::uint64_t&>(sharedPartOf(handle).read_dispatch_id));
}

std::atomic_ref<std::uint64_t> Queue::writeIndex(const hsa_queue_t* handle) {
    return std::atomic_ref(const_cast<std::uint64_t&>(sharedPartOf(handle).write_dispatch_id));
}

void Queue::run(const std::stop_token& stop) {
    const std::span packets(reinterpret_cast<Packet*>(m_ring.data()), m_shared.hsa_queue.size);
    const std::array doorbell{&m_doorbell};
    for (std::uint64_t index = 0;; ++index) {
        Packet& packet = packets[index % packets.size()];
        const std::atomic_ref header(packet.dispatch.header);
        if (!waitFor(doorbell, [&] { return typeOf(header) != HSA_PACKET_TYPE_INVALID; }, stop)) return;
        const std::uint64_t start = timestampNow();
        try {
            execute(packet, index, stop);
        } catch (const Cancelled&) {
            return;
        } catch (const std::bad_alloc&) {
            abortWith(
                "The emulated GPU ran out of host memory while it ran a kernel; try a smaller problem.");
        } catch (const std::exception& fault) {
            abortWith(fault.what());
        }
        Signal* completion = Signal::from(packet.dispatch.completion_signal);
        // Only now may the slot be filled again: a kernel reads its packet for as long as it runs.
        header = HSA_PACKET_TYPE_INVALID;
        readIndex(handle()) = index + 1;
        if (completion) completion->complete(start);
    }
}

void Queue::execute(const Packet& packet, std::uint64_t index, const std::stop_token& stop) {
    const std::uint8_t type = typeOf(packet.dispatch.header);
    bool finished = true;
    if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
        m_kernels.run(packet.dispatch, m_shared.hsa_queue, index, stop);
    } else if (type == HSA_PACKET_TYPE_BARRIER_AND) {
        finished = waitForZero(signalsOf(packet.barrierAnd.dep_signal), stop);
    } else if (type == HSA_PACKET_TYPE_BARRIER_OR) {
        finished = waitForAny(packet.barrierOr, stop);
    } else if (type == HSA_PACKET_TYPE_VENDOR_SPECIFIC &&
               packet.barrierValue.header.AmdFormat == HSA_AMD_PACKET_TYPE_BARRIER_VALUE) {
        finished = waitForValue(packet.barrierValue, stop);
    } else {
        throw Error(fmt::format("The emulated GPU does not support queue packets of type {}.", type));
    }
    if (!finished) throw Cancelled();
}

}  // namespace lanescope::emulator
