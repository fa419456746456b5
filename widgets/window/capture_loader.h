#pragma once

// Brings a capture into the context, all in the background: a finished file once, and a growing one snapshot
// by snapshot and then as the finished file.

#include <QObject>
#include <filesystem>
#include <functional>
#include <memory>

class QTimer;

namespace lanescope {

class BackgroundJob;
class Trace;
class TraceContext;

class CaptureLoader : public QObject {
    Q_OBJECT

public:
    /// See WindowSetup::recover.
    using Recover = std::function<void(const std::filesystem::path&)>;

    CaptureLoader(TraceContext& context, Recover recover, QObject* parent);
    ~CaptureLoader() override;

    /// Follows the file if a recording is writing it. What is open stays so until this one is ready.
    void open(const QString& path);
    /// Call it before a recording to `output` starts. It is followed until finish() or cancel().
    void followRun(const QString& output);
    /// Opens the file as it is. It takes the place of what was being followed, as the end of the same
    /// capture.
    void finish(const QString& path);
    /// Opens files and folders as they are, as one trace.
    void openTogether(const QStringList& paths);
    /// What was followed stays as it is.
    void cancel();

signals:
    /// From 0 to 1.
    void progressed(double share);
    /// The context has the first snapshot of a recording to `output`.
    void following(const QString& output);
    /// The context has the whole file, or is about to. Of several, the path is that of joinPaths().
    void opened(const QString& path, const lanescope::Trace& trace);
    /// The file could not be opened.
    void failed(const QString& sentence);
    /// Something else went wrong, and loading goes on.
    void complained(const QString& sentence);

private:
    struct Feed;

    void load(const QStringList& paths);
    void poll();

    TraceContext& m_context;
    Recover m_recover;
    BackgroundJob* m_job;
    QTimer* m_nextPoll;
    /// Only tasks look inside it.
    std::shared_ptr<Feed> m_feed;
    /// Whether the context has a snapshot of what is being loaded.
    bool m_isShown = false;
};

}  // namespace lanescope
