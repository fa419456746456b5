// The kernels in PTX. Register %a5 holds the sixth element that a thread has of a, and so on.

#include <fmt/format.h>

#include <vector>

#include "capture/babel/kernels.h"

namespace lanescope::babel {
namespace {

class PtxWriter {
public:
    explicit PtxWriter(const Shape& shape)
        : m_shape(shape),
          m_type(shape.isFloat ? "f32" : "f64"),
          m_size(shape.elementSize()),
          m_width(shape.width()) {}

    std::string write() && {
        line(".version 6.0\n.target sm_50\n.address_size 64");
        for (std::size_t number = 0; number < kKernels.size(); ++number) {
            const auto kernel = static_cast<Kernel>(number);
            begin(factsOf(kernel).symbol);
            switch (kernel) {
            case Kernel::Dot: dot(); break;
            case Kernel::Start: start(); break;
            case Kernel::Check: check(); break;
            default: stream(kernel);
            }
            line("ret;\n}}");
        }
        return std::move(m_text);
    }

private:
    /// A "$" stands for the elements' type.
    template <typename... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        for (const char letter : fmt::format(format, std::forward<Arguments>(arguments)...))
            letter == '$' ? m_text += m_type : m_text += letter;
        m_text += '\n';
    }

    void begin(std::string_view symbol) {
        line(
            ".visible .entry {}(.param .u64 a, .param .u64 b, .param .u64 c, .param .u64 table, .param .u64 "
            "out, .param .u64 n, .param .$ s) .maxntid {}, 1, 1 {{",
            symbol, m_shape.groupSize);
        line(".reg .$ %a<{0}>, %b<{0}>, %c<{0}>, %s, %sum, %t;", m_width * m_shape.chunks);
        line(".reg .pred %in<{}>, %p;\n.reg .u32 %item, %group, %r, %rest;", m_shape.chunks);
        line(".reg .u64 %pa, %pb, %pc, %ptable, %pout, %n, %vectors, %i, %step, %offset, %at, %due;");
        for (const char* name : {"a", "b", "c", "table", "out"})
            line("ld.param.u64 %p{0}, [{0}];\ncvta.to.global.u64 %p{0}, %p{0};", name);
        line("ld.param.u64 %n, [n];\nld.param.$ %s, [s];\nmov.$ %sum, 0.0;");
        line("add.u64 %vectors, %n, {};\ndiv.u64 %vectors, %vectors, {};", m_width - 1, m_width);
        line("mov.u32 %item, %tid.x;\nmov.u32 %group, %ctaid.x;\ncvt.u64.u32 %i, %item;");
    }

    /// Loads or stores a chunk's vector, which lies so many bytes past %offset.
    void access(bool stores, char array, std::uint32_t chunk, std::uint32_t distance,
                const std::string& guard) {
        std::vector<std::string> lanes;
        lanes.reserve(m_width);
        for (std::uint32_t lane = 0; lane < m_width; ++lane)
            lanes.push_back(fmt::format("%{}{}", array, chunk * m_width + lane));
        const std::string registers = fmt::format("{{{}}}", fmt::join(lanes, ", "));
        const std::string form =
            fmt::format("global{}{}", (stores ? m_shape.streamsStores : m_shape.streamsLoads) ? ".cs" : "",
                        m_width > 1 ? fmt::format(".v{}", m_width) : "");
        line("add.u64 %at, %p{}, %offset;", array);
        stores ? line("{}st.{}.$ [%at+{}], {};", guard, form, distance, registers)
               : line("{}ld.{}.$ {}, [%at+{}];", guard, form, registers, distance);
    }

    void compute(Kernel kernel, std::uint32_t element) {
        switch (kernel) {
        case Kernel::Read: return line("add.$ %sum, %sum, %a{};", element);
        case Kernel::Write: return line("mov.$ %c{}, 0.0;", element);
        case Kernel::Copy: return line("mov.$ %c{0}, %a{0};", element);
        case Kernel::Mul: return line("mul.rn.$ %b{0}, %s, %c{0};", element);
        case Kernel::Add: return line("add.rn.$ %c{0}, %a{0}, %b{0};", element);
        case Kernel::Triad: return line("fma.rn.$ %a{0}, %s, %c{0}, %b{0};", element);
        case Kernel::Nstream:
            return line("fma.rn.$ %t, %s, %c{0}, %b{0};\nadd.rn.$ %a{0}, %a{0}, %t;", element);
        default: return line("fma.rn.$ %sum, %a{0}, %b{0}, %sum;", element);
        }
    }

    /// All loads are under way before the first result is needed.
    void stream(Kernel kernel) {
        const std::uint32_t vectorSize = m_width * m_size;
        line("mad.wide.u32 %i, %group, {}, %i;\nmul.lo.u64 %offset, %i, {};",
             m_shape.groupSize * m_shape.chunks, vectorSize);
        const auto accessAll = [&](bool stores, std::string_view arrays) {
            for (std::uint32_t chunk = 0; chunk < m_shape.chunks; ++chunk) {
                for (const char array : arrays)
                    access(stores, array, chunk, chunk * m_shape.groupSize * vectorSize,
                           fmt::format("@%in{} ", chunk));
            }
        };
        for (std::uint32_t chunk = 0; chunk < m_shape.chunks; ++chunk)
            line("add.u64 %at, %i, {};\nsetp.lt.u64 %in{}, %at, %vectors;", chunk * m_shape.groupSize, chunk);
        accessAll(false, factsOf(kernel).reads);
        for (std::uint32_t element = 0; element < m_width * m_shape.chunks; ++element)
            compute(kernel, element);
        accessAll(true, factsOf(kernel).writes);
        // Only so that the loads stay.
        if (kernel == Kernel::Read) line("setp.eq.$ %p, %sum, %s;\n@%p st.global.$ [%pout], %sum;");
    }

    /// Each thread takes every so-manieth %i below the register `count`.
    void beginLoop(std::string_view count, std::uint32_t size) {
        line("mad.wide.u32 %i, %group, {0}, %i;\nmov.u32 %r, %nctaid.x;\nmul.wide.u32 %step, %r, {0};",
             m_shape.groupSize);
        line("Next:\nsetp.ge.u64 %p, %i, {};\n@%p bra Done;\nmul.lo.u64 %offset, %i, {};", count, size);
    }
    void endLoop() { line("add.u64 %i, %i, %step;\nbra Next;\nDone:"); }
    void findInTable() {
        line("and.b64 %due, %i, {};\nmad.lo.u64 %due, %due, {}, %ptable;", kPeriod - 1, m_size);
    }

    void dot() {
        line(".shared .align 8 .$ sums[{}];\n.reg .u32 %own;", m_shape.groupSize);
        beginLoop("%vectors", m_width * m_size);
        for (const char array : {'a', 'b'}) access(false, array, 0, 0, "");
        for (std::uint32_t lane = 0; lane < m_width; ++lane) compute(Kernel::Dot, lane);
        endLoop();
        line("mov.u32 %own, sums;\nmad.lo.u32 %own, %item, {}, %own;\nst.shared.$ [%own], %sum;", m_size);
        for (std::uint32_t rest = m_shape.groupSize / 2; rest > 0; rest /= 2) {
            line("bar.sync 0;\nsetp.lt.u32 %p, %item, {};\n@%p ld.shared.$ %t, [%own+{}];", rest,
                 rest * m_size);
            line("@%p add.$ %sum, %sum, %t;\n@%p st.shared.$ [%own], %sum;");
        }
        line("setp.eq.u32 %p, %item, 0;\nmad.wide.u32 %at, %group, {}, %pout;\n@%p st.global.$ [%at], %sum;",
             m_size);
    }

    void start() {
        line("mul.lo.u64 %vectors, %vectors, {};", m_width);
        beginLoop("%vectors", m_size);
        findInTable();
        line("setp.lt.u64 %p, %i, %n;");
        for (std::uint64_t index = 0; const char array : {'a', 'b', 'c'}) {
            line("ld.global.$ %t, [%due+{}];\nselp.$ %t, %t, %sum, %p;", index++ * kPeriod * m_size);
            line("add.u64 %at, %p{}, %offset;\nst.global.$ [%at], %t;", array);
        }
        endLoop();
    }

    void check() {
        line("mov.$ %s, 1.0;");
        beginLoop("%n", m_size);
        findInTable();
        for (std::uint64_t index = 3; const char array : {'a', 'b', 'c'}) {
            line("ld.global.$ %t, [%due+{}];", index++ * kPeriod * m_size);
            line("add.u64 %at, %p{0}, %offset;\nld.global.$ %{0}0, [%at];\nsetp.neu.$ %p, %{0}0, %t;", array);
            line("@%p st.global.$ [%pout], %s;");
        }
        endLoop();
    }

    const Shape& m_shape;
    std::string_view m_type;
    std::uint32_t m_size;
    std::uint32_t m_width;
    std::string m_text;
};

}  // namespace

std::string ptxSource(const Shape& shape) {
    return PtxWriter(shape).write();
}

}  // namespace lanescope::babel
