#include "capture/guest/pointed_values.h"

#include <sys/uio.h>
#include <unistd.h>

#include "capture/spool/undisturbed.h"

namespace lanescope::guest {

bool isReadable(const void* address) {
    const spool::ErrnoGuard errnoGuard;
    char copy = 0;
    const iovec to{&copy, 1};
    const iovec from{const_cast<void*>(address), 1};
    return ::process_vm_readv(::getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

}  // namespace lanescope::guest
