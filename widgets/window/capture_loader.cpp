#include "widgets/window/capture_loader.h"

#include <sys/stat.h>

#include <QElapsedTimer>
#include <QFileInfo>
#include <QTimer>

#include "core/base/error.h"
#include "core/import/open_files.h"
#include "core/lsc/live_reader.h"
#include "widgets/common/background_job.h"
#include "widgets/common/file_set.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

namespace fs = std::filesystem;

constexpr qint64 kPollMs = 100;
constexpr qint64 kFirstPollMs = 10;
constexpr double kProgressStep = 0.001;

/// 0 if there is no such file.
ino_t inodeOf(const fs::path& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

/// Gives the reason if it failed.
QString tryToRecover(const CaptureLoader::Recover& recover, const fs::path& path) {
    try {
        if (recover) recover(path);
        return {};
    } catch (const Error& error) {
        return "The last records of this capture could not be recovered. " + displayText(error.what());
    }
}

}  // namespace

struct CaptureLoader::Feed {
    /// What a poll found.
    struct News {
        std::shared_ptr<const Trace> trace;
        QString problem;
        /// The file to open, once nothing writes it any more.
        QString ended;
        qint64 restMs = kFirstPollMs;
    };

    News poll(const std::stop_token& stop) {
        // A new recording sets aside the partial file of an earlier one.
        if (!reader && inodeOf(partial) != earlierInode) reader = LiveReader::open(partial);
        if (!reader) return {};
        if (!isOwn && !reader->isBeingWritten()) return {.ended = reader->currentPath().c_str()};
        if (broken) return {.restMs = kPollMs};
        QElapsedTimer clock;
        clock.start();
        try {
            News news{reader->update(stop)};
            // Most of the time is left to the program that is being recorded.
            news.restMs = reader->isCaughtUp() ? std::max(kPollMs, 2 * clock.elapsed()) : 0;
            return news;
        } catch (const Error& error) {
            broken = true;
            return {.problem =
                        "This capture will open when its recording has ended. " + displayText(error.what())};
        }
    }

    QString output;
    fs::path partial;
    /// The window hears when its own recording ends, and so never tests a lock that the recording may want.
    bool isOwn = false;
    ino_t earlierInode = 0;
    std::unique_ptr<LiveReader> reader;
    bool broken = false;
};

CaptureLoader::CaptureLoader(TraceContext& context, Recover recover, QObject* parent)
    : QObject(parent),
      m_context(context),
      m_recover(std::move(recover)),
      m_job(new BackgroundJob(this)),
      m_nextPoll(new QTimer(this)) {
    m_nextPoll->setSingleShot(true);
    connect(m_nextPoll, &QTimer::timeout, this, &CaptureLoader::poll);
    connect(m_job, &BackgroundJob::failed, this, [this](const QString& sentence) {
        cancel();
        emit failed(sentence);
    });
}

CaptureLoader::~CaptureLoader() {
    // Its task tells this object of its progress.
    delete m_job;
}

void CaptureLoader::open(const QString& path) {
    cancel();
    m_job->start([this, path](const std::stop_token&) -> BackgroundJob::Completion {
        const fs::path named = QFileInfo(path).absoluteFilePath().toStdString();
        auto feed = std::make_shared<Feed>();
        feed->partial = inodeOf(named) == 0 ? partialPathOf(named) : named;
        if (feed->partial.extension() == ".partial") feed->reader = LiveReader::open(feed->partial);
        if (!feed->reader || !feed->reader->isBeingWritten()) return [this, path] { load({path}); };
        feed->output = fs::path(feed->partial).replace_extension().c_str();
        return [this, feed] {
            m_feed = feed;
            poll();
        };
    });
}

void CaptureLoader::followRun(const QString& output) {
    cancel();
    const fs::path partial = partialPathOf(output.toStdString());
    m_feed = std::make_shared<Feed>(Feed{output, partial, true, inodeOf(partial)});
    poll();
}

void CaptureLoader::finish(const QString& path) {
    m_nextPoll->stop();
    m_feed.reset();
    load({path});
}

void CaptureLoader::openTogether(const QStringList& paths) {
    cancel();
    load(paths);
}

void CaptureLoader::cancel() {
    m_nextPoll->stop();
    m_job->cancel();
    m_feed.reset();
    if (std::exchange(m_isShown, false)) m_context.endGrowth();
}

void CaptureLoader::load(const QStringList& paths) {
    m_job->start([this, recover = m_recover, paths](const std::stop_token& stop) {
        const auto progress = [this, told = 0.0](double share) mutable {
            if (share < told + kProgressStep) return;
            told = share;
            QMetaObject::invokeMethod(this, [this, share] { emit progressed(share); });
        };
        QString problem;
        QStringList absolute;
        std::vector<fs::path> files;
        for (const QString& path : paths) {
            absolute << QFileInfo(path).absoluteFilePath();
            problem += tryToRecover(recover, files.emplace_back(path.toStdString()));
        }
        return [this, absolute, problem, trace = openFiles(files, {.stop = stop, .progress = progress})] {
            std::exchange(m_isShown, false) ? m_context.growTrace(trace, TraceContext::Growth::Ended)
                                            : m_context.setTrace(trace);
            emit opened(joinPaths(absolute), *trace);
            if (!problem.isEmpty()) emit complained(problem);
        };
    });
}

void CaptureLoader::poll() {
    m_job->start([this, feed = m_feed](const std::stop_token& stop) {
        return [this, output = feed->output, news = feed->poll(stop)] {
            if (!news.ended.isEmpty()) return finish(news.ended);
            news.restMs == 0 ? poll() : m_nextPoll->start(static_cast<int>(news.restMs));
            if (!news.problem.isEmpty()) emit complained(news.problem);
            if (!news.trace) return;
            if (std::exchange(m_isShown, true))
                return m_context.growTrace(news.trace, TraceContext::Growth::Live);
            m_context.setTrace(news.trace, TraceContext::Growth::Live);
            emit following(output);
        };
    });
}

}  // namespace lanescope

#include "moc_capture_loader.cpp"
