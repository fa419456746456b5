#pragma once

#include <QWidget>

#include "widgets/collectives/job_grids.h"

namespace lanescope {

/// One operation: what it is, and when each rank arrived, waited and transferred.
class OperationPane : public QWidget {
public:
    OperationPane();

    /// `rank` is shown among the latest, however early it was.
    void setOperation(SharedJob report, std::uint32_t operation, std::uint32_t rank);
    void clear();

    /// The lines above its bars.
    const QStringList& lines() const { return m_lines; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void paintBars(QPainter& painter, QRect area) const;

    SharedJob m_report;
    std::uint32_t m_operation = 0;
    std::uint32_t m_rank = 0;
    QStringList m_lines;
    /// The latest first.
    std::vector<collectives::CallRef> m_calls;
};

}  // namespace lanescope
