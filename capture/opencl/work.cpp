#include "capture/opencl/work.h"

#include <algorithm>

#include "capture/guest/handle.h"
#include "capture/opencl/query.h"
#include "capture/spool/codec.h"
#include "opencl_functions.h"

namespace lanescope::opencl {
namespace {

std::uint32_t narrow(std::uint64_t size) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(size, UINT32_MAX));
}

}  // namespace

std::uint64_t Amount::bytes() const {
    if (!m_region) return m_bytes;
    const size_t unit =
        m_image ? query<size_t>(real::clGetImageInfo, m_image, CL_IMAGE_ELEMENT_SIZE).value_or(0) : 1;
    return unit * m_region[0] * m_region[1] * m_region[2];
}

spool::TransferRecord Work::record() const {
    return {.bytes = amount.bytes(),
            .destination = guest::addressOf(destination),
            .source = guest::addressOf(source),
            .kind = kind,
            .direction = direction};
}

void Geometry::update(const NdRange& given) {
    if (given.dimensions >= 1 && given.dimensions <= 3) range.dimensions = given.dimensions;
    const cl_uint count = range.dimensions;
    for (cl_uint i = 0; i < count; ++i) {
        if (given.global) range.size[i] = given.global[i];
        if (given.offset) range.offset[i] = given.offset[i];
    }
    if (!given.local) return;
    block = {narrow(given.local[0]), count > 1 ? narrow(given.local[1]) : 1,
             count > 2 ? narrow(given.local[2]) : 1};
}

LaunchBody::LaunchBody(const data::KernelLaunch& kernel, const Geometry& geometry)
    : arguments(kernel.arguments) {
    const auto& [size, offset, dimensions] = geometry.range;
    record = {.kernel = kernel.id,
              .grid = {narrow(size[0]), narrow(size[1]), narrow(size[2])},
              .block = geometry.block,
              .dynamicLds = kernel.localBytes,
              .flags = spool::LaunchRecord::GridInWorkItems,
              .dimensions = dimensions};
    if ((size[0] | size[1] | size[2]) > UINT32_MAX || (offset[0] | offset[1] | offset[2]) != 0) {
        record.flags |= spool::LaunchRecord::Wide;
        range = spool::bytesOf(geometry.range);
    }
}

void LaunchBody::copyTo(std::byte* place) const {
    for (const ByteView part : {spool::bytesOf(record), range, arguments})
        place = std::ranges::copy(part, place).out;
}

}  // namespace lanescope::opencl
