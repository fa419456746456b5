#pragma once

// The cubins that are loaded in the process.
//
// The driver shows a cubin only while it loads it, and a framework loads some hundred megabytes of them. So
// one is copied to the spool, and never to memory, only if it names its kernels' arguments or a dump may need
// it. The capture keeps only those that a kernel's record names.

#include <memory>
#include <string>
#include <vector>

#include "capture/cuda/data/callback.h"
#include "capture/spool/records.h"

namespace lanescope::cuda::data {

/// Immutable once it is made.
struct Code {
    spool::BlobId blob = spool::BlobId::None;
    bool describesTypes = false;
    /// The hashes of their names, in order.
    std::vector<std::size_t> kernels;
    /// The program's own, without their addresses. Only with --dump or --code.
    std::vector<spool::DumpedRegion> variables;
};

Watches moduleWatches();

void addModule(CUcontext context, std::uint32_t id, ByteView cubin);
void removeModule(CUcontext context, std::uint32_t id);

/// The module of a CUfunction, or of a CUkernel in the current context, which this loads. Null if unknown.
CUmodule moduleOf(CUfunction kernel);

/// Null if the kernel's cubin was not kept.
std::shared_ptr<const Code> findCode(CUmodule handle, std::string_view kernel);

}  // namespace lanescope::cuda::data
