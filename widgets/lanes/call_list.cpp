#include "widgets/lanes/call_list.h"

#include "core/console/frames.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"

namespace lanescope {

QVariant CallListModel::cellData(int row, int /*column*/, int role) const {
    if (role == Qt::FontRole) return monospaceFont();
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole) return {};
    LaneFrame frame = now().frames[row];
    frame.place.startsLine = true;
    const QString text = displayText(console::levelText(row) + console::frameText(frame));
    return role == Qt::DisplayRole ? text : plainToolTip(text);
}

}  // namespace lanescope
