// The program's unwinder may pass through the wrappers, so this file is compiled without exceptions.

#include "capture/opencl/unknown_functions.h"

#include <array>
#include <utility>

#include "capture/guest/call.h"
#include "capture/guest/process.h"
#include "core/trace/capture_info.h"

namespace lanescope::opencl {
namespace {

constexpr std::size_t kMaxUnknown = 64;
constexpr std::size_t kNameRoom = 128;
/// The longest known function takes 16.
constexpr std::size_t kMaxWords = 24;

constinit std::size_t count = 0;
constinit std::array<void*, kMaxUnknown> addresses{};
constinit std::array<char, kMaxUnknown * kNameRoom> names{};
constinit std::array<guest::FunctionInfo, kMaxUnknown> functions{};
constinit std::array<std::atomic<guest::Treatment>, kMaxUnknown> treatments{};

const char* nameOf(std::size_t index) {
    return &names[index * kNameRoom];
}

bool warnOfFirstCall(std::uint16_t index) {
    guest::warn("Lanescope does not know the extension function " + std::string(nameOf(index)) +
                ", so its calls have no arguments, and any device work that they start is missing.");
    return true;
}

/// It takes a range of numbers that no API has.
constexpr Api kUnknownApi{toNumber(guest::kCollectivesApi) - 1};
static_assert(kUnknownApi > Api::Cuda);

constinit const guest::FunctionTable table{.api = kUnknownApi,
                                           .prepare = warnOfFirstCall,
                                           .names = names.data(),
                                           .functions = functions,
                                           .treatments = treatments.data()};

[[gnu::tls_model("initial-exec")]] constinit thread_local std::uint16_t entered = 0;

template <std::size_t>
using Word = std::uintptr_t;

template <class Positions>
struct Wrapper;

template <std::size_t... Positions>
struct Wrapper<std::index_sequence<Positions...>> {
    using Function = std::uintptr_t (*)(Word<Positions>...);

    [[gnu::noinline]] static std::uintptr_t forward(Word<Positions>... words) {
        const auto target = reinterpret_cast<Function>(addresses[entered]);
        guest::Call call;
        if (!call.begin(table, entered, &target)) return target(words...);
        const std::uintptr_t result = target(words...);
        call.setResult(result);
        call.end();
        return result;
    }

    /// It must not jump: that would let forward() write to words that the caller never passed.
    template <std::uint16_t Index>
    static std::uintptr_t enter(Word<Positions>... words) {
        entered = Index;
        const std::uintptr_t result = forward(words...);
        asm volatile("");
        return result;
    }

    template <std::uint16_t... Indices>
    static void* entry(std::size_t index, std::integer_sequence<std::uint16_t, Indices...>) {
        Function found = nullptr;
        ((found = index == Indices ? enter<Indices> : found), ...);
        return reinterpret_cast<void*>(found);
    }
};

std::optional<std::size_t> indexFor(std::string_view name, void* address) {
    const std::lock_guard lock(guest::registryMutex());
    for (std::size_t i = 0; i < count; ++i) {
        if (addresses[i] == address && name == nameOf(i)) return i;
    }
    if (count == kMaxUnknown || name.size() >= kNameRoom) return std::nullopt;
    const auto offset = static_cast<guest::NameOffset>(count * kNameRoom);
    name.copy(&names[offset], name.size());
    functions[count] = {.symbol = offset, .name = offset};
    addresses[count] = address;
    return count++;
}

}  // namespace

void* wrapUnknown(std::string_view name, void* address) {
    if (const std::optional<std::size_t> index = indexFor(name, address)) {
        return Wrapper<std::make_index_sequence<kMaxWords>>::entry(
            *index, std::make_integer_sequence<std::uint16_t, kMaxUnknown>());
    }
    guest::warn("Calls to the extension function " + std::string(name) + " are not recorded.");
    return address;
}

}  // namespace lanescope::opencl
