#pragma once

#include <QTableView>

#include "core/buffers/history.h"

namespace lanescope {

/// The launches and copies that changed a buffer.
class HistoryTable : public QTableView {
    Q_OBJECT

public:
    HistoryTable();

    /// `origin` is the trace's start.
    void setChanges(std::vector<BufferChange> changes, Time origin, std::uint64_t currentLaunch);

signals:
    void changeClicked(const lanescope::BufferChange& change);

private:
    class Model;
    Model* m_model;
};

}  // namespace lanescope
