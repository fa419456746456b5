#pragma once

#include <QString>
#include <functional>

#include "core/collectives/grids.h"

namespace lanescope {

/// What a GridView shows. Its functions own what they read, since the first two run on another thread.
struct GridSource {
    /// Two parts of a whole, which stand above a column.
    struct Bar {
        double waiting = 0;
        double transfer = 0;
    };

    std::function<collectives::Grid(collectives::GridWindow, const std::stop_token&)> makeGrid;
    /// May be empty.
    std::function<Bar(std::uint32_t column)> barOf;

    std::uint32_t rows = 0;
    std::uint32_t columns = 0;
    QString rowTitle;
    QString columnTitle;
    QString valueTitle;
    std::function<QString(std::uint32_t)> nameRow;
    std::function<QString(std::uint32_t)> nameColumn;
    std::function<QString(double)> formatValue;
    std::function<QString(const collectives::Grid::Cell&)> describe;
};

}  // namespace lanescope
