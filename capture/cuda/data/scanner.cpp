#include "capture/cuda/data/scanner.h"

#include <map>

#include "capture/cuda/driver.h"
#include "capture/guest/process.h"

namespace lanescope::cuda::data {
namespace {

/// A small region's survey takes as long as one thread's loads, so each thread gets few.
constexpr unsigned kGroupsInChunk = 8;

/// guest::surveySource(), in the one language that every driver can compile.
constexpr const char* kSurvey = R"(
.version 6.3
.target sm_50
.address_size 64
.visible .entry lanescope_survey(.param .u64 p_words, .param .u64 p_lowest, .param .u64 p_span, .param .u64 p_results) {
    .reg .u64 words, lowest, span, results, group, i, word, x, y, t, one, two, halves, brains, floats, doubles;
    .reg .u32 r, high, flags;
    .reg .pred p;
    ld.param.u64 words, [p_words]; ld.param.u64 lowest, [p_lowest];
    ld.param.u64 span, [p_span]; ld.param.u64 results, [p_results];
    mov.u32 r, %ctaid.x; cvt.u64.u32 group, r;
    mov.u32 r, %tid.x; mov.u32 high, %ctaid.y; mad.lo.u32 r, high, 256, r; cvt.u64.u32 i, r;
    mad.lo.u64 words, group, 262144, words; mad.lo.u64 results, group, 20, results;
    mov.u64 one, 0; mov.u64 two, 0; mov.u32 flags, 0;
    mov.u64 halves, -1; mov.u64 brains, -1; mov.u64 floats, -1; mov.u64 doubles, -1;
next:
    mad.lo.u64 t, i, 8, words; ld.global.u64 word, [t];
    mad.lo.u64 x, i, 0x9e3779b97f4a7c15, word;
    shr.u64 t, x, 32; xor.b64 x, x, t; mul.lo.u64 x, x, 0xbf58476d1ce4e5b9;
    shr.u64 t, x, 29; xor.b64 x, x, t; mul.lo.u64 x, x, 0x94d049bb133111eb;
    shr.u64 t, x, 32; xor.b64 x, x, t; add.u64 one, one, x;
    mul.lo.u64 y, i, 0xd6e8feb86659fd93; xor.b64 y, y, word;
    shr.u64 t, y, 32; xor.b64 y, y, t; mul.lo.u64 y, y, 0xff51afd7ed558ccd;
    shr.u64 t, y, 29; xor.b64 y, y, t; mul.lo.u64 y, y, 0xc4ceb9fe1a85ec53;
    shr.u64 t, y, 32; xor.b64 y, y, t; add.u64 two, two, y;
    sub.u64 t, word, lowest; setp.le.u64 p, t, span; @p mov.u32 flags, 1;
    not.b64 word, word;
    and.b64 t, word, 0x7c007c007c007c00; add.u64 t, t, 0x7fff7fff7fff7fff; and.b64 halves, halves, t;
    and.b64 t, word, 0x7f807f807f807f80; add.u64 t, t, 0x7fff7fff7fff7fff; and.b64 brains, brains, t;
    and.b64 t, word, 0x7f8000007f800000; add.u64 t, t, 0x7fffffff7fffffff; and.b64 floats, floats, t;
    and.b64 t, word, 0x7ff0000000000000; add.u64 t, t, 0x7fffffffffffffff; and.b64 doubles, doubles, t;
    add.u64 i, i, 2048; setp.lt.u64 p, i, 32768; @p bra next;
    or.b64 t, halves, 0x7fff7fff7fff7fff; setp.ne.s64 p, t, -1; @p or.b32 flags, flags, 2;
    or.b64 t, brains, 0x7fff7fff7fff7fff; setp.ne.s64 p, t, -1; @p or.b32 flags, flags, 4;
    or.b64 t, floats, 0x7fffffff7fffffff; setp.ne.s64 p, t, -1; @p or.b32 flags, flags, 8;
    or.b64 t, doubles, 0x7fffffffffffffff; setp.ne.s64 p, t, -1; @p or.b32 flags, flags, 16;
    mov.b64 {r, high}, one; red.global.add.u32 [results], r; red.global.add.u32 [results + 4], high;
    mov.b64 {r, high}, two; red.global.add.u32 [results + 8], r; red.global.add.u32 [results + 12], high;
    red.global.or.b32 [results + 16], flags;
    ret;
}
)";

class Scanner final : public guest::Scanner {
public:
    explicit Scanner(CUcontext context) : guest::Scanner(MemoryKind::Device), m_context(context) {
        if (CUmodule module = nullptr; LANESCOPE_CU(cuModuleLoadData)(&module, kSurvey) == CUDA_SUCCESS)
            LANESCOPE_CU(cuModuleGetFunction)(&m_kernel, module, guest::kSurveyKernel);
    }

    bool works() const { return m_kernel != nullptr; }

private:
    std::uint64_t allocate(std::uint64_t size) override {
        const InContext inContext(m_context);
        CUdeviceptr memory = 0;
        return LANESCOPE_CU(cuMemAlloc)(&memory, size) == CUDA_SUCCESS ? memory : 0;
    }

    void release(std::uint64_t memory) override {
        const InContext inContext(m_context);
        LANESCOPE_CU(cuMemFree)(memory);
    }

    bool copy(std::uint64_t to, const spool::DumpedRegion& from) override {
        const InContext inContext(m_context);
        return LANESCOPE_CU(cuMemcpyDtoD)(to, from.address, from.size) == CUDA_SUCCESS &&
               LANESCOPE_CU(cuStreamSynchronize)(CU_STREAM_LEGACY) == CUDA_SUCCESS;
    }

    bool run(const spool::DumpedRegion& region, guest::AddressRange pointers, std::uint64_t results,
             std::span<guest::ChunkSurvey> surveys) override {
        const InContext inContext(m_context);
        std::uint64_t words = region.address;
        std::array<void*, 4> arguments{&words, &pointers.lowest, &pointers.span, &results};
        return LANESCOPE_CU(cuMemsetD8)(results, 0, surveys.size_bytes()) == CUDA_SUCCESS &&
               LANESCOPE_CU(cuLaunchKernel)(m_kernel, static_cast<unsigned>(surveys.size()), kGroupsInChunk,
                                            1U, guest::kSurveyGroupSize, 1U, 1U, 0U, CU_STREAM_LEGACY,
                                            arguments.data(), nullptr) == CUDA_SUCCESS &&
               LANESCOPE_CU(cuMemcpyDtoH)(surveys.data(), results, surveys.size_bytes()) == CUDA_SUCCESS;
    }

    CUcontext m_context;
    CUfunction m_kernel = nullptr;
};

}  // namespace

guest::Scanner* scannerFor(const spool::DumpedRegion& region, CUcontext context) {
    // Unlike its handle, a context's id is never given again.
    unsigned long long id = 0;
    CUdevice device = -1;
    int owner = -1;
    CUcontext ownersContext = nullptr;
    LANESCOPE_CU(cuPointerGetAttribute)(static_cast<void*>(&ownersContext), CU_POINTER_ATTRIBUTE_CONTEXT,
                                        region.address);
    if (LANESCOPE_CU(cuCtxGetId)(context, &id) != CUDA_SUCCESS ||
        LANESCOPE_CU(cuCtxGetDevice)(&device) != CUDA_SUCCESS ||
        LANESCOPE_CU(cuPointerGetAttribute)(&owner, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, region.address) !=
            CUDA_SUCCESS ||
        owner != device || (ownersContext && ownersContext != context))
        return nullptr;
    Scanner& scanner =
        guest::immortal<std::map<unsigned long long, Scanner>>().try_emplace(id, context).first->second;
    return scanner.works() ? &scanner : nullptr;
}

}  // namespace lanescope::cuda::data
