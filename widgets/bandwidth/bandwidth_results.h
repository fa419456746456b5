#pragma once

#include <QByteArray>

#include "core/report/document.h"

namespace lanescope {

/// Gathers the lines of `lanescope babel --json-lines`.
class BandwidthResults {
public:
    void add(const QByteArray& line);

    /// Against the size of the arrays or, where there are samples, against time.
    report::Plot plot() const;
    /// The largest size so far on each device.
    report::Table table() const;
    bool isEmulated() const { return m_isEmulated; }

private:
    /// One kernel on one device.
    struct Curve {
        int device = 0;
        std::string kernel;
        report::Plot::Curve bySize;
        report::Plot::Curve byTime;
        double meanRate = 0;
    };

    Curve& curveOf(int device, const QString& kernel);
    bool hasSeveralDevices() const;

    std::vector<Curve> m_curves;
    bool m_isEmulated = false;
};

}  // namespace lanescope
