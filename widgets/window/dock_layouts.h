#pragma once

#include <QObject>
#include <array>
#include <optional>

class QDockWidget;
class QMainWindow;
class QSettings;

namespace lanescope {

/// Where the docks of a window stand. Each layout shows those that one task needs, and keeps what the user
/// has made of it. Docks are known by their object names.
class DockLayouts : public QObject {
    Q_OBJECT

public:
    enum class Layout : std::uint8_t { All, Profile, Inspect, Debug, Timeline };

    struct Words {
        Layout layout;
        const char* title;
        const char* purpose;
    };
    static constexpr std::array<Words, 5> kLayouts{{
        {Layout::All, "All", "Every dock"},
        {Layout::Profile, "Profile", "Where the time went: findings, statistics and analyses"},
        {Layout::Inspect, "Inspect", "A launch's data: arguments, buffers and replays"},
        {Layout::Debug, "Debug", "A launch's lanes, with the console"},
        {Layout::Timeline, "Timeline", "The timeline at the window's full height"},
    }};

    /// By its title, in either case.
    static std::optional<Layout> layoutNamed(const QString& name);

    /// The window must have all its docks.
    explicit DockLayouts(QMainWindow& window);

    Layout current() const { return m_current; }
    void choose(Layout layout);
    /// Gives the current layout its default places.
    void reset();

    /// Call it before the window is shown. A layout that is missing or damaged gets its default, and so does
    /// a dock that it lacks.
    void load(const QSettings& settings);
    void save(QSettings& settings);

signals:
    void chosen();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QDockWidget* dock(const char* name) const;
    QByteArray& stateOf(Layout layout) { return m_states.at(static_cast<std::size_t>(layout)); }
    void remember();
    void apply();
    void placeMissingDocks();

    QMainWindow& m_window;
    QList<QDockWidget*> m_docks;
    Layout m_current = Layout::All;
    /// Empty for a layout that was never shown.
    std::array<QByteArray, kLayouts.size()> m_states;
    /// Sizes mean nothing until the window has its own, so a layout waits for it to be shown.
    bool m_isApplied = false;
    /// Floating docks are windows of their own, which would stay up while the window is hidden.
    QList<QDockWidget*> m_parkedDocks;
};

}  // namespace lanescope
