#include "core/performance/architecture.h"

#include <fmt/core.h>

#include <array>

#include "core/base/decimal.h"
#include "core/base/strings.h"

namespace lanescope {
namespace {

constexpr std::uint32_t kUnknown = KernelNeeds::kUnknown;
constexpr std::uint32_t kKiB = 1024;

/// The figures are those of the CUDA programming guide's table of compute capabilities.
std::optional<Architecture> nvidia(std::int64_t capability) {
    struct Row {
        std::int64_t capability;
        std::uint32_t warps;
        std::uint32_t blocks;
        std::uint32_t sharedKiB;
    };
    constexpr std::array<Row, 19> kRows{{{50, 64, 32, 64},
                                         {52, 64, 32, 96},
                                         {53, 64, 32, 64},
                                         {60, 64, 32, 64},
                                         {61, 64, 32, 96},
                                         {62, 64, 32, 64},
                                         {70, 64, 32, 96},
                                         {72, 64, 32, 96},
                                         {75, 32, 16, 64},
                                         {80, 64, 32, 164},
                                         {86, 48, 16, 100},
                                         {87, 48, 16, 164},
                                         {89, 48, 24, 100},
                                         {90, 64, 32, 228},
                                         {100, 64, 32, 228},
                                         {103, 64, 32, 228},
                                         {110, 48, 24, 228},
                                         {120, 48, 24, 100},
                                         {121, 48, 24, 100}}};
    const auto* const row = std::ranges::find(kRows, capability, &Row::capability);
    if (row == kRows.end()) return std::nullopt;
    const std::uint32_t simds = capability == 60 ? 2 : 4;
    return Architecture{.name = fmt::format("sm_{}", capability),
                        .waveSize = 32,
                        .simds = simds,
                        .wavesPerSimd = row->warps / simds,
                        .groupsPerUnit = row->blocks,
                        .registers = 64 * kKiB / 32 / simds,
                        .registerStep = 8,
                        .lds = row->sharedKiB * kKiB,
                        .ldsStep = capability >= 80 ? 128U : 256U,
                        .reservedLds = capability >= 80 ? kKiB : 0};
}

bool sharesRegisterFile(std::string_view name) {
    return name == "gfx90a" || name.starts_with("gfx94") || name.starts_with("gfx95");
}

/// The figures are those by which LLVM works out a kernel's occupancy.
std::optional<Architecture> amd(std::string_view name) {
    Architecture unit{.name = std::string(name), .simds = 4, .ldsStep = 512};
    if (name.size() == 6 && (name[3] == '8' || name[3] == '9')) {
        const bool isWide = sharesRegisterFile(name);
        unit.waveSize = 64;
        unit.wavesPerSimd = isWide ? 8 : 10;
        unit.groupsPerUnit = 16;
        unit.registers = isWide ? 512 : 256;
        unit.registerStep = isWide ? 8 : 4;
        unit.scalarRegisters = 800;
        unit.lds = (name == "gfx950" ? 160 : 64) * kKiB;
        if (name == "gfx950") unit.ldsStep = 1280;
        return unit;
    }
    if (name.size() != 7 || !isOneOf(name.substr(3, 3), {"101", "103", "110", "115", "120"}))
        return std::nullopt;
    const bool isFirst = name.starts_with("gfx101");
    const bool isLarge = isOneOf(name, {"gfx1100", "gfx1101", "gfx1151"}) || name.starts_with("gfx120");
    unit.waveSize = 32;
    unit.wavesPerSimd = isFirst ? 20 : 16;
    unit.groupsPerUnit = 32;
    unit.registers = isLarge ? 1536 : 1024;
    unit.registerStep = isFirst ? 8 : (isLarge ? 24 : 16);
    unit.lds = 128 * kKiB;
    return unit;
}

std::string_view propertyOf(const Track& device, const char* key) {
    const auto found = device.properties.find(key);
    return found == device.properties.end() ? std::string_view() : found->second;
}

/// PyTorch gives only the first two of an AMD architecture's three numbers.
std::optional<Architecture> amdFromVersion(std::int64_t major, std::int64_t minor, std::string_view product) {
    if (major == 9 && minor == 0) {
        if (contains(product, "MI2")) return amd("gfx90a");
        return contains(product, "MI100") ? amd("gfx908") : std::nullopt;
    }
    // The members of the 11.x families differ in their registers.
    if (major == 11) return contains(product, "7900") ? amd("gfx1100") : std::nullopt;
    return amd(fmt::format("gfx{}{}{}", major, minor, major == 9 && minor == 4 ? 2 : 0));
}

std::uint64_t roundUp(std::uint64_t number, std::uint64_t step) {
    return (number + step - 1) / step * step;
}

}  // namespace

std::optional<Architecture> architectureNamed(std::string_view name) {
    name = name.substr(0, name.find(':'));
    if (name.starts_with("gfx")) return amd(name);
    return name.starts_with("sm_") ? nvidia(parseInteger(name.substr(3)).value_or(0)) : std::nullopt;
}

std::optional<Architecture> architectureOf(const Track& device) {
    // AMD's OpenCL driver names a device by its architecture.
    for (const std::string_view name :
         {propertyOf(device, property::kArchitecture), std::string_view(device.name)}) {
        if (auto known = architectureNamed(name)) return known;
    }
    const std::optional<std::int64_t> major = parseInteger(propertyOf(device, "computeMajor"));
    const std::optional<std::int64_t> minor = parseInteger(propertyOf(device, "computeMinor"));
    if (!major || !minor || *major < 0 || *major > 99 || *minor < 0 || *minor > 9) return std::nullopt;
    if (propertyOf(device, property::kApi) == toText(Api::Hip) || contains(device.name, "AMD"))
        return amdFromVersion(*major, *minor, device.name);
    return nvidia(*major * 10 + *minor);
}

std::uint32_t waveSizeOf(const Track& device, const KernelNeeds& needs) {
    if (needs.waveSize == 32 || needs.waveSize == 64) return needs.waveSize;
    if (const auto architecture = architectureOf(device)) return architecture->waveSize;
    if (propertyOf(device, "warpSize") == "64") return 64;
    const bool isNvidia =
        propertyOf(device, property::kApi) == toText(Api::Cuda) || contains(device.name, "NVIDIA");
    return isNvidia || propertyOf(device, "warpSize") == "32" ? 32 : 0;
}

std::string_view toText(Occupancy::Limit limit) {
    constexpr std::array<std::string_view, 5> kNames{"none", "registers", "scalar_registers", "lds",
                                                     "group_size"};
    return kNames[toNumber(limit)];
}

std::optional<Occupancy> occupancyOf(const Architecture& architecture, const KernelNeeds& needs) {
    if (needs.groupSize == kUnknown || needs.groupSize == 0) return std::nullopt;
    // A wave of 64 on RDNA takes two lanes' worth of registers.
    const std::uint32_t widening = needs.waveSize == 2 * architecture.waveSize ? 2 : 1;
    const std::uint64_t waveSize = architecture.waveSize * widening;
    const std::uint64_t wavesOfGroup = roundUp(needs.groupSize, waveSize) / waveSize;
    Occupancy occupancy{.maxWaves = architecture.simds * architecture.wavesPerSimd,
                        .isUpperBound = needs.registers == kUnknown || needs.lds == kUnknown};

    std::uint64_t groups = UINT64_MAX;
    const auto allow = [&](Occupancy::Limit limit, std::uint64_t count) {
        if (count >= groups) return;
        groups = count;
        occupancy.limit = limit;
    };
    // On AMD's GPUs the places for groups are barriers, and a single wave needs none.
    allow(Occupancy::Limit::GroupSize, occupancy.maxWaves / wavesOfGroup);
    if (!architecture.isAmd() || wavesOfGroup > 1)
        allow(Occupancy::Limit::GroupSize, architecture.groupsPerUnit);
    if (needs.registers != kUnknown) {
        const std::uint64_t extra = needs.accumulationRegisters == kUnknown ? 0 : needs.accumulationRegisters;
        const std::uint64_t used = sharesRegisterFile(architecture.name) && extra > 0
                                       ? roundUp(needs.registers, 4) + extra
                                       : std::max<std::uint64_t>({needs.registers, extra, 1});
        const std::uint64_t perSimd =
            architecture.registers / roundUp(used * widening, architecture.registerStep);
        allow(Occupancy::Limit::Registers, perSimd * architecture.simds / wavesOfGroup);
    }
    if (architecture.scalarRegisters > 0 && needs.scalarRegisters != kUnknown && needs.scalarRegisters > 0) {
        allow(Occupancy::Limit::ScalarRegisters, std::uint64_t{architecture.scalarRegisters} /
                                                     needs.scalarRegisters * architecture.simds /
                                                     wavesOfGroup);
    }
    if (const std::uint64_t lds = std::uint64_t{needs.lds} + architecture.reservedLds;
        needs.lds != kUnknown && lds > 0)
        allow(Occupancy::Limit::Lds, architecture.lds / roundUp(lds, architecture.ldsStep));

    // It did run, whatever the figures say.
    occupancy.waves = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(std::max<std::uint64_t>(groups, 1) * wavesOfGroup, occupancy.maxWaves));
    if (occupancy.waves == occupancy.maxWaves) occupancy.limit = Occupancy::Limit::None;
    return occupancy;
}

}  // namespace lanescope
