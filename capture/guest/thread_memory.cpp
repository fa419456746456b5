#include "capture/guest/thread_memory.h"

#include <pthread.h>

#include <cstdlib>
#include <optional>

namespace lanescope::guest {
namespace {

/// The memory follows it.
struct alignas(std::max_align_t) Block {
    Block* older;
    void** owner;
};

void freeBlocks(void* newest) {
    for (auto* block = static_cast<Block*>(newest); block;) {
        Block* const older = block->older;
        *block->owner = nullptr;
        std::free(block);
        block = older;
    }
}

std::optional<pthread_key_t> makeKey() {
    pthread_key_t key{};
    return ::pthread_key_create(&key, freeBlocks) == 0 ? std::optional(key) : std::nullopt;
}

}  // namespace

void allocateForThread(void*& owner, std::size_t size) {
    static const std::optional<pthread_key_t> key = makeKey();
    auto* block = static_cast<Block*>(key ? std::calloc(1, sizeof(Block) + size) : nullptr);
    if (!block) return;
    *block = {static_cast<Block*>(::pthread_getspecific(*key)), &owner};
    ::pthread_setspecific(*key, block);
    owner = block + 1;
}

}  // namespace lanescope::guest
