#pragma once

// Programs of one lane that are compiled for both the GPU and the host, whose results must agree. Each hands
// its results to `out`: exact() ones agree bit for bit, and near() ones within some units in the last place.

#include <math.h>
#include <stdint.h>

#ifdef __HIP__
#define LANE_FUNCTION __device__
#else
#define LANE_FUNCTION
#endif

namespace lanescope::test {

struct Inputs {
    uint64_t a;
    uint64_t b;
    uint64_t c;
};

/// No program has more results.
constexpr unsigned kMaxResults = 128;

template <class T>
LANE_FUNCTION T fromBits(uint64_t bits) {
    T value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T>
LANE_FUNCTION uint64_t toBits(T value) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

template <class T>
LANE_FUNCTION T lesser(T a, T b) {
    return b < a ? b : a;
}

template <class T>
LANE_FUNCTION T greater(T a, T b) {
    return a < b ? b : a;
}

template <class T>
LANE_FUNCTION unsigned comparisons(T a, T b) {
    return (a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | (a >= b) << 4 | (a > b) << 5 |
           !(a < b) << 6 | !(a >= b) << 7;
}

/// `Wide` is the unsigned type in which sums and products wrap.
template <class Unsigned, class Signed, class Wide, class Out>
LANE_FUNCTION void integersOfWidth(Inputs in, Out& out) {
    constexpr unsigned kBits = 8 * sizeof(Unsigned);
    const auto a = Unsigned(in.a), b = Unsigned(in.b), c = Unsigned(in.c);
    const auto x = Signed(a), y = Signed(b), z = Signed(c);
    const unsigned n = b % kBits;
    out.exact(Unsigned(Wide{a} + b + c));
    out.exact(Unsigned(Wide{a} - b));
    out.exact(Unsigned(Wide{a} * b + c));
    out.exact(Unsigned(b == 0 ? 0 : a / b));
    out.exact(Unsigned(b == 0 ? 0 : a % b));
    out.exact(Signed(y == 0 || y == -1 ? 0 : x / y));
    out.exact(Signed(y == 0 || y == -1 ? 0 : x % y));
    out.exact(Signed(x / 7));
    out.exact(Unsigned(a % 10));
    out.exact(Unsigned(Wide{a} << n));
    out.exact(Unsigned(a >> n));
    out.exact(Signed(x >> n));
    out.exact(Unsigned(Wide{a} << n | a >> ((kBits - n) % kBits)));
    out.exact(Unsigned((a & b) | (~a & c)));
    out.exact(Unsigned(~(a ^ b)));
    out.exact(Unsigned(a >> 3 & 0x1F));
    out.exact(lesser(a, lesser(b, c)));
    out.exact(greater(x, greater(y, z)));
    out.exact(lesser(greater(x, Signed{-5}), Signed{99}));
    out.exact(Unsigned(Unsigned(a + b) < a ? ~Unsigned{0} : a + b));
    out.exact(Unsigned(a > b ? a - b : 0));
    out.exact(Unsigned(x < 0 ? Wide{0} - a : a));
    out.exact(comparisons(a, b));
    out.exact(comparisons(x, y));
    out.exact(__builtin_popcountll(a));
    out.exact(a == 0 ? -1 : __builtin_clzll(a));
    out.exact(a == 0 ? -1 : __builtin_ctzll(a));
    out.exact(float(a));
    out.exact(float(x));
    out.exact(double(a));
    out.exact(double(x));
}

template <class Out>
LANE_FUNCTION void integers(Inputs in, Out& out) {
    integersOfWidth<uint8_t, int8_t, uint32_t>(in, out);
    integersOfWidth<uint16_t, int16_t, uint32_t>(in, out);
    integersOfWidth<uint32_t, int32_t, uint32_t>(in, out);
    integersOfWidth<uint64_t, int64_t, uint64_t>(in, out);
}

/// What compilers turn into sub-word, packed, 24-bit and carry instructions.
template <class Out>
LANE_FUNCTION void fields(Inputs in, Out& out) {
    using Shorts = int16_t __attribute__((vector_size(8)));
    using UnsignedShorts = uint16_t __attribute__((vector_size(8)));
    using Octets = uint8_t __attribute__((vector_size(8)));
    __extension__ using Wide = unsigned __int128;
    const auto a = uint32_t(in.a), b = uint32_t(in.b), c = uint32_t(in.c);
    out.exact((a & 0xFFFFFF) * (b & 0xFFFFFF) + c);
    out.exact(int64_t{int32_t(a << 8) >> 8} * (int32_t(b << 8) >> 8));
    out.exact(uint64_t{a} * b + in.c);
    out.exact(uint64_t(int64_t{int32_t(a)} * int32_t(b)) + in.c);
    out.exact(uint64_t((Wide{in.a} * in.b + in.c) >> 64));
    out.exact(uint64_t(((Wide{in.a} << 64 | in.b) - (Wide{in.c} << 32)) >> 60));
    out.exact(__builtin_bswap64(in.a));
    out.exact((a >> 8 & 0xFF) + (b >> 24) + int8_t(c >> 16));
    out.exact(int16_t(a >> 16) * int8_t(b >> 8));
    out.exact((a & 0xFF00FF00) | (b >> 8 & 0x00FF00FF));
    out.exact(float(a >> 16 & 0xFF) + float(b >> 24));

    const auto p = fromBits<UnsignedShorts>(in.a), q = fromBits<UnsignedShorts>(in.b);
    const auto r = fromBits<Shorts>(in.a), s = fromBits<Shorts>(in.c);
    out.exact(toBits(p * q + fromBits<UnsignedShorts>(in.c)));
    out.exact(toBits(p - q - 1));
    out.exact(toBits(p << (q & 15)));
    out.exact(toBits(r >> (s & 15)));
    out.exact(toBits(p < q ? p : q));
    out.exact(toBits(r > s ? r : s));
    out.exact(toBits(__builtin_shufflevector(p, q, 1, 4, 7, 2) + p));
    const auto u = fromBits<Octets>(in.a), v = fromBits<Octets>(in.b);
    out.exact(toBits(u * v - (u >> 3)));
    out.exact(toBits(__builtin_shufflevector(u, v, 3, 9, 0, 15, 6, 6, 12, 1)));
}

template <class T, class Out>
LANE_FUNCTION void floatsOfWidth(Inputs in, Out& out) {
    const T a = fromBits<T>(in.a), b = fromBits<T>(in.b), c = fromBits<T>(in.c);
    out.exact(a + b);
    out.exact(-a - fabs(b));
    out.exact(a * b * T(0.5));
    out.exact(a * T(0.15915494309189535) + T(1e-3));
    out.exact(a / b);
    out.exact(1 / c);
    out.exact(fma(a, -b, c));
    out.exact(floor(a));
    out.exact(ceil(a));
    out.exact(trunc(a));
    out.exact(rint(a));
    out.near(round(a), 0);  // Some compilers lose the sign of a zero.
    out.exact(copysign(a, b));
    out.exact(fmod(a, b));
    out.exact(ldexp(a, int(in.b % 4400) - 2200));
    int exponent = 0;
    out.exact(frexp(a, &exponent));
    out.exact(isfinite(a) ? exponent : 0);
    out.exact(nextafter(a, b) + 0);
    // C leaves the sign of a zero open here, and what a signalling NaN does.
    out.exact(isnan(a) || isnan(b) ? 0 : fmin(a, b) + 0);
    out.exact(fmax(a + c, b * c) + 0);
    out.exact(comparisons(a, b));
    out.exact(bool(isnan(a)) | bool(isinf(b)) << 1 | bool(signbit(c)) << 2);
    out.exact(fabs(a) < T(2e9) ? int32_t(a) : 0);
    out.exact(a >= 0 && a < T(4e9) ? uint32_t(a) : 0);
    out.exact(fabs(a) < T(9e18) ? int64_t(a) : 0);
    out.exact(a >= 0 && a < T(1.8e19) ? uint64_t(a) : 0);
    out.exact(float(a));
    out.exact(double(a));
    out.near(sqrt(a), 1);
}

template <class Out>
LANE_FUNCTION void singles(Inputs in, Out& out) {
    floatsOfWidth<float>(in, out);
    using Pair = float __attribute__((vector_size(8)));
    const auto p = fromBits<Pair>(in.a), q = fromBits<Pair>(in.b);
    const Pair packed = (p * __builtin_shufflevector(q, q, 1, 0) - p) * 2 + 1.5F;
    out.exact(packed[0]);
    out.exact(packed[1]);
    out.exact(_Float16(p[0]));
}

template <class Out>
LANE_FUNCTION void doubles(Inputs in, Out& out) {
    floatsOfWidth<double>(in, out);
    // Its high word is the same number as a built-in integer constant.
    out.exact(fromBits<double>(in.a) * 0x1p-1040);
}

template <class Out>
LANE_FUNCTION void halves(Inputs in, Out& out) {
    using Half = _Float16;
    const auto a = fromBits<Half>(in.a), b = fromBits<Half>(in.b), high = fromBits<Half>(in.a >> 16);
    out.exact(Half(a + b));
    out.exact(Half(high - b));
    out.exact(Half(-a * high));
    out.exact(Half(a * Half(4)));
    out.near(Half(a / b), 1);
    out.exact(float(high));
    out.exact(Half(floorf(float(a))));
    out.exact(fmaf(float(a), float(high), fromBits<float>(in.c)));
    out.exact(comparisons(a, b));
    out.exact(Half(int16_t(in.a)));
    out.exact(Half(uint16_t(in.b)));
    out.exact(int16_t(fabsf(float(a)) < 32000 ? int16_t(a) : 0));

    using Pair = Half __attribute__((vector_size(4)));
    const auto p = fromBits<Pair>(in.a), q = fromBits<Pair>(in.b);
    const Pair sum = p - __builtin_shufflevector(q, q, 1, 0);
    const Pair product = p * q;
    for (int i = 0; i < 2; ++i) {
        out.exact(Half(sum[i]));
        out.exact(Half(product[i]));
    }
}

/// The bounds are OpenCL's, which the device library keeps.
template <class T, class Out>
LANE_FUNCTION void mathsOfWidth(Inputs in, Out& out) {
    const T a = fromBits<T>(in.a), b = fromBits<T>(in.b);
    out.near(sin(a), 4);
    out.near(cos(a), 4);
    out.near(tan(a), 5);
    out.near(asin(a), 4);
    out.near(atan2(a, b), 6);
    out.near(exp(a), 3);
    out.near(exp2(a), 3);
    out.near(expm1(a), 3);
    out.near(log(a), 3);
    out.near(log10(a), 3);
    out.near(log1p(a), 2);
    out.near(isnan(a) || isnan(b) ? 0 : pow(a, b), 16);
    out.near(cbrt(a), 4);
    out.near(isnan(a) || isnan(b) ? 0 : hypot(a, b), 4);
    out.near(tanh(a), 5);
    out.near(erf(a), 16);
}

template <class Out>
LANE_FUNCTION void singleMaths(Inputs in, Out& out) {
    mathsOfWidth<float>(in, out);
}

template <class Out>
LANE_FUNCTION void doubleMaths(Inputs in, Out& out) {
    mathsOfWidth<double>(in, out);
}

__attribute__((noinline)) LANE_FUNCTION inline uint32_t fibonacci(uint32_t n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

struct Record {
    uint8_t bytes[13];
    int16_t shorts[5];
    uint64_t longs[9];
};

__attribute__((noinline)) LANE_FUNCTION inline Record shuffled(Record record, uint64_t key) {
    record.bytes[key % 13] += record.longs[key % 9];
    record.shorts[key % 5] ^= record.bytes[key / 7 % 13];
    record.longs[key / 3 % 9] += record.shorts[key / 11 % 5];
    return record;
}

__attribute__((noinline)) LANE_FUNCTION inline uint32_t triple(uint32_t value) {
    return 3 * value;
}

/// Divergent loops, recursion, calls through pointers, and arrays in private memory and in registers.
template <class Out>
LANE_FUNCTION void control(Inputs in, Out& out) {
    unsigned steps = 0;
    for (uint32_t n = in.a % 200 + 1; n != 1 && steps < in.b % 64; ++steps)
        n = n % 2 != 0 ? 3 * n + 1 : n / 2;
    out.exact(steps);
    out.exact(fibonacci(in.a % 9));
    out.exact((in.b % 3 == 0 ? triple : fibonacci)(in.c % 7));
    switch (in.c % 6) {
    case 0: steps += 11; break;
    case 2: steps *= 5; [[fallthrough]];
    case 3: steps ^= 0x55; break;
    default: steps = triple(steps);
    }
    out.exact(steps);

    Record record{};
    for (unsigned i = 0; i < 9; ++i) record.longs[i] = in.a * (i + 1);
    for (unsigned i = 0; i < 6; ++i) record = shuffled(record, in.b >> i);
    for (unsigned i = 0; i < 5; ++i) out.exact(record.longs[i + 4] + record.shorts[i] + record.bytes[3 * i]);

    uint32_t small[16];
    for (unsigned i = 0; i < 16; ++i) small[i] = uint32_t(in.a >> i);
    small[in.b % 16] = 7;
    out.exact(small[in.c % 16]);
}

}  // namespace lanescope::test
