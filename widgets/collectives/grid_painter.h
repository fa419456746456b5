#pragma once

#include <QFontMetrics>
#include <QPoint>
#include <QRect>

#include "widgets/collectives/grid_source.h"

class QPainter;

namespace lanescope {

inline constexpr QRgb kWaitingRgb = 0xe69f00;
inline constexpr QRgb kTransferRgb = 0x56b4e9;

struct GridPlace {
    std::uint32_t row = 0;
    std::uint32_t column = 0;

    friend bool operator==(const GridPlace&, const GridPlace&) = default;
};

/// Where the parts of a grid lie in its widget.
struct GridLayout {
    GridLayout(const GridSource& source, const collectives::GridWindow& window, QSize size,
               const QFontMetrics& metrics);

    /// Of the cell that holds this place. Nothing if that is out of the window.
    std::optional<QRect> boxOf(const collectives::GridWindow& window, GridPlace place) const;
    QRect boxOf(const collectives::GridWindow& window, std::uint32_t y, std::uint32_t x) const;

    QRect legend;
    QRect bars;
    QRect cells;
};

struct GridPicture {
    collectives::Grid grid;
    /// One for each of its columns, the greatest that this stands for.
    std::vector<GridSource::Bar> bars;
};

void paintGrid(QPainter& painter, const GridSource& source, const GridPicture& picture,
               const GridLayout& layout, std::optional<GridPlace> chosen);

}  // namespace lanescope
