#pragma once

// A report's pictures, in so little of SVG that Qt draws them as a browser does.

#include <string>
#include <string_view>

#include "core/report/document.h"

namespace lanescope::report {

struct SvgStyle {
    int width = 900;
    Rgb text = 0x1d232c;
    Rgb dimText = 0x5d6776;
    Rgb line = 0xdde1e7;
    std::string font = "Inter, sans-serif";
};

struct Picture {
    std::string svg;
    int height = 0;
};

Picture toSvg(const Plot& plot, const SvgStyle& style = {});
Picture toSvg(const Breakdown& breakdown, const SvgStyle& style = {});
Picture toSvg(const HeatMap& map, const SvgStyle& style = {});
Picture toSvg(const Timeline& timeline, const SvgStyle& style = {});

/// For the text and the quoted attributes of HTML and SVG. What neither allows is written as \xNN.
std::string escapedMarkup(std::string_view text);

}  // namespace lanescope::report
