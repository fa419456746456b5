#pragma once

#include <QScrollArea>
#include <QStringList>

class QVBoxLayout;

namespace lanescope {

/// What the window shows while no capture is open.
class StartPage : public QScrollArea {
    Q_OBJECT

public:
    /// Each program in `examplesFolder` is offered as an example.
    explicit StartPage(const QString& examplesFolder);

    void setRecentFiles(const QStringList& paths);

signals:
    void captureRequested();
    void openRequested();
    void bandwidthRequested();
    void fileChosen(const QString& path);
    void exampleChosen(const QString& program);

private:
    QLayout* makeActions();
    QLayout* makeExamples(const QString& folder);

    QVBoxLayout* m_recent;
};

}  // namespace lanescope
