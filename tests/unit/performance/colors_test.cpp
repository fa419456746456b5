// Looks at the plots' colours as people do who lack one kind of cone.

#include "core/base/colors.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/report/sections.h"

namespace lanescope {
namespace {

using Triple = std::array<double, 3>;
using Matrix = std::array<Triple, 3>;

/// Full sight, then protanopia, deuteranopia and tritanopia by Machado, Oliveira and Fernandes (2009).
constexpr std::array<Matrix, 4> kSights{{
    {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
    {{{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}}},
    {{{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}}},
    {{{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}}},
}};

Triple times(const Matrix& matrix, const Triple& v) {
    Triple result{};
    std::ranges::transform(matrix, result.begin(),
                           [&](const Triple& row) { return row[0] * v[0] + row[1] * v[1] + row[2] * v[2]; });
    return result;
}

/// In Oklab, where two patches that are 0.02 apart can just be told apart.
Triple seen(Rgb color, const Matrix& sight) {
    Triple light{(color >> 16) / 255.0, (color >> 8 & 255) / 255.0, (color & 255) / 255.0};
    for (double& it : light) it = it > 0.04045 ? std::pow((it + 0.055) / 1.055, 2.4) : it / 12.92;
    light = times(sight, light);
    for (double& it : light) it = std::clamp(it, 0.0, 1.0);
    Triple cones =
        times({{{0.4122, 0.5363, 0.0514}, {0.2119, 0.6807, 0.1074}, {0.0883, 0.2817, 0.63}}}, light);
    for (double& it : cones) it = std::cbrt(it);
    return times({{{0.2105, 0.7936, -0.0041}, {1.978, -2.4286, 0.4506}, {0.0259, 0.7828, -0.8087}}}, cones);
}

void expectApart(const std::vector<Rgb>& colors, double least) {
    for (const Matrix& sight : kSights) {
        for (std::size_t i = 0; i < colors.size(); ++i) {
            for (std::size_t k = 0; k < i; ++k) {
                const Triple a = seen(colors[i], sight);
                const Triple b = seen(colors[k], sight);
                EXPECT_GE(std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]), least) << k << " and " << i;
            }
        }
    }
}

TEST(Colors, OfSeriesStayApartForTheColorBlind) {
    std::vector<Rgb> colors{seriesRgb(0)};
    while (seriesRgb(colors.size()) != colors.front()) colors.push_back(seriesRgb(colors.size()));
    expectApart(colors, 0.08);
}

TEST(Colors, OfADevicesTimeStayApartForTheColorBlind) {
    std::vector<Rgb> colors(report::kWorkClassColors.begin(), report::kWorkClassColors.end());
    expectApart(colors, 0.1);
    colors.insert(colors.end(), report::kIdleCauseColors.begin(), report::kIdleCauseColors.end());
    expectApart(colors, 0.06);
}

}  // namespace
}  // namespace lanescope
