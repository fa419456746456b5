#include "capture/guest/backtrace.h"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <unordered_map>

#include "capture/guest/loaded_modules.h"
#include "capture/guest/process.h"
#include "capture/guest/python_stack.h"
#include "capture/spool/guest.h"

/// The linker's names for the two ends of the recorder's code.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[];
extern "C" [[gnu::visibility("hidden")]] const char _etext[];
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace lanescope::guest {
namespace {

constexpr std::size_t kMaxFrames = 64;
/// Past this many, stacks are forgotten, and defined again when they come back.
constexpr std::size_t kMaxKnownStacks = 1U << 16;

template <class T>
std::size_t hashOf(std::span<const T> items) {
    static_assert(std::has_unique_object_representations_v<T>);
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
}

struct Stack {
    std::array<std::uintptr_t, kMaxFrames> all;
    std::size_t count = 0;
    std::vector<PythonFrame> python = pythonFrames(kMaxFrames);

    std::span<const std::uintptr_t> returnAddresses() const { return std::span(all).first(count); }
    std::size_t hash() const { return hashOf(returnAddresses()) ^ hashOf(std::span(python)); }
};

/// Guarded by registryMutex().
struct Known {
    std::unordered_map<std::size_t, std::uint32_t> stacksByHash;
    std::map<std::string, std::uint32_t> modules;
    std::uint32_t lastStack = 0;
    /// After an unloading, the same addresses may be other code.
    std::uint64_t unloads = 0;
};

_Unwind_Reason_Code addFrame(_Unwind_Context* context, void* into) {
    auto& stack = *static_cast<Stack*>(into);
    const std::uintptr_t address = _Unwind_GetIP(context);
    const bool isOurs = address >= reinterpret_cast<std::uintptr_t>(__ehdr_start) &&
                        address <= reinterpret_cast<std::uintptr_t>(_etext);
    if (address != 0 && !isOurs) stack.all[stack.count++] = address;
    return stack.count < kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

std::uint32_t knownStack(std::size_t hash) {
    const std::uint64_t unloads = moduleChanges().unloads;
    const std::lock_guard lock(registryMutex());
    auto& known = immortal<Known>();
    if (std::exchange(known.unloads, unloads) != unloads) known.stacksByHash.clear();
    const auto found = known.stacksByHash.find(hash);
    return found != known.stacksByHash.end() ? found->second : 0;
}

std::uint32_t defineModule(Known& known, const std::string& path) {
    if (const auto found = known.modules.find(path); found != known.modules.end()) return found->second;
    const auto id = static_cast<std::uint32_t>(known.modules.size() + 1);
    return spool::store(spool::ModuleRecord{id, path}) ? known.modules[path] = id : 0;
}

std::uint32_t defineStack(const Stack& stack) {
    whenForked([] { immortal<Known>() = {}; });
    const std::vector<LoadedModule> modules = loadedModules();
    const std::lock_guard lock(registryMutex());
    auto& known = immortal<Known>();
    spool::StackRecord record{.id = ++known.lastStack};
    for (const std::uintptr_t address : stack.returnAddresses()) {
        const auto module =
            std::ranges::find_if(modules, [&](const LoadedModule& it) { return it.contains(address - 1); });
        if (module == modules.end()) {
            record.frames.push_back({address});
        } else {
            record.frames.push_back({address - module->bias, defineModule(known, module->realPath())});
        }
    }
    for (const PythonFrame& frame : stack.python) record.script.push_back(describe(frame));
    if (!spool::store(record)) return 0;
    if (known.stacksByHash.size() >= kMaxKnownStacks) known.stacksByHash.clear();
    return known.stacksByHash[stack.hash()] = record.id;
}

[[gnu::noinline]] std::uint32_t takeStack() {
    Stack stack;
    _Unwind_Backtrace(addFrame, &stack);
    const std::uint32_t id = knownStack(stack.hash());
    return id != 0 ? id : defineStack(stack);
}

}  // namespace

std::uint32_t currentStack() {
    return spool::recording()->settings.backtrace ? takeStack() : 0;
}

}  // namespace lanescope::guest
