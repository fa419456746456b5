#include "widgets/window/dock_layouts.h"

#include <QDataStream>
#include <QDockWidget>
#include <QEvent>
#include <QLayout>
#include <QMainWindow>
#include <QSettings>
#include <QTabBar>
#include <vector>

namespace lanescope {
namespace {

using Layout = DockLayouts::Layout;

/// Raising it would make every stored layout give way to the default.
constexpr int kLayoutVersion = 1;
constexpr const char* kCurrentKey = "window/currentLayout";

/// Docks that share a place as tabs. The first is in front.
struct Stack {
    std::vector<const char*> open;
    /// They appear here when they are asked for.
    std::vector<const char*> closed;
    /// Of the window's width, in percent.
    int width = 0;

    const char* front() const { return (open.empty() ? closed : open).front(); }
};

struct Plan {
    Stack right;
    std::vector<Stack> bottom;
    /// In percent.
    int bottomHeight = 0;
    bool rightHasFullHeight = false;
};

Plan planOf(Layout layout) {
    switch (layout) {
    case Layout::Profile:
        return {{{"findings", "arguments", "bookmarks"}, {}, 31},
                {{{"statistics", "capture"}, {"console", "output"}, 30},
                 {{"analysis", "events", "collectives", "compare"},
                  {"allocations", "programs", "buffer", "replay", "lanes"},
                  39}},
                53,
                true};
    case Layout::Inspect:
        return {{{"arguments", "findings"}, {"bookmarks"}, 36},
                {{{"events", "allocations"}, {"statistics", "capture", "console", "output"}, 36},
                 {{"buffer", "replay", "programs", "compare"}, {"analysis", "collectives", "lanes"}, 64}},
                62};
    case Layout::Debug:
        return {{{"console", "arguments", "findings"}, {"bookmarks", "statistics", "capture", "output"}, 50},
                {{{"lanes", "buffer"},
                  {"replay", "programs", "events", "allocations", "analysis", "collectives", "compare"},
                  100}},
                72};
    case Layout::Timeline:
        return {{{"arguments", "findings", "bookmarks"}, {}, 25},
                {{{},
                  {"events", "statistics", "capture", "console", "output", "analysis", "collectives",
                   "compare", "allocations", "programs", "buffer", "replay", "lanes"},
                  75}},
                45,
                true};
    case Layout::All: break;
    }
    return {{{"findings", "arguments", "bookmarks"}, {}, 31},
            {{{"statistics", "capture", "console", "output"}, {}, 36},
             {{"events", "analysis", "collectives", "compare", "allocations", "programs", "buffer", "replay",
               "lanes"},
              {},
              64}},
            57};
}

QString keyOf(const DockLayouts::Words& words) {
    return words.layout == Layout::All ? "window/layout" : QString("window/layout%1").arg(words.title);
}

bool namesDock(const QByteArray& state, const char* name) {
    QByteArray stored;
    QDataStream stream(&stored, QIODevice::WriteOnly);
    stream << QString(name);
    return state.contains(stored);
}

/// Qt would leave those of an earlier arrangement on show. It shows those again that it goes on using.
void hideTabBars(QMainWindow& window) {
    for (QTabBar* bar : window.findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) bar->hide();
}

}  // namespace

std::optional<Layout> DockLayouts::layoutNamed(const QString& name) {
    for (const Words& words : kLayouts) {
        if (name.compare(words.title, Qt::CaseInsensitive) == 0) return words.layout;
    }
    return std::nullopt;
}

DockLayouts::DockLayouts(QMainWindow& window)
    : QObject(&window), m_window(window), m_docks(window.findChildren<QDockWidget*>()) {
    window.installEventFilter(this);
    reset();
}

QDockWidget* DockLayouts::dock(const char* name) const {
    return *std::ranges::find(m_docks, name, &QObject::objectName);
}

void DockLayouts::choose(Layout layout) {
    if (layout == m_current) return;
    remember();
    m_current = layout;
    m_isApplied = false;
    if (m_window.isVisible()) apply();
    emit chosen();
}

void DockLayouts::reset() {
    for (QDockWidget* each : m_docks) {
        each->setFloating(false);
        m_window.removeDockWidget(each);
    }
    const Plan plan = planOf(m_current);
    m_window.setCorner(Qt::BottomRightCorner,
                       plan.rightHasFullHeight ? Qt::RightDockWidgetArea : Qt::BottomDockWidgetArea);
    const auto place = [this](const Stack& stack, Qt::DockWidgetArea area) {
        QDockWidget* front = dock(stack.front());
        m_window.addDockWidget(area, front);
        for (const auto& names : {stack.open, stack.closed}) {
            for (const char* name : names) {
                if (dock(name) != front) m_window.tabifyDockWidget(front, dock(name));
            }
        }
        for (const char* name : stack.open) dock(name)->show();
        return front;
    };
    QDockWidget* right = place(plan.right, Qt::RightDockWidgetArea);
    QList<QDockWidget*> bottom;
    QList<int> widths;
    for (const Stack& stack : plan.bottom) {
        bottom << place(stack, Qt::BottomDockWidgetArea);
        widths << m_window.width() * stack.width / 100;
    }
    hideTabBars(m_window);
    // A dock has no tab to raise until it has been laid out.
    if (m_window.isVisible()) m_window.layout()->activate();
    for (QDockWidget* front : bottom) front->raise();
    right->raise();
    m_window.resizeDocks({right}, {m_window.width() * plan.right.width / 100}, Qt::Horizontal);
    m_window.resizeDocks(bottom, widths, Qt::Horizontal);
    m_window.resizeDocks({bottom.last()}, {m_window.height() * plan.bottomHeight / 100}, Qt::Vertical);
}

void DockLayouts::load(const QSettings& settings) {
    for (const Words& words : kLayouts) stateOf(words.layout) = settings.value(keyOf(words)).toByteArray();
    choose(layoutNamed(settings.value(kCurrentKey).toString()).value_or(Layout::All));
}

void DockLayouts::save(QSettings& settings) {
    remember();
    for (const Words& words : kLayouts) {
        if (!stateOf(words.layout).isEmpty()) settings.setValue(keyOf(words), stateOf(words.layout));
        if (words.layout == m_current) settings.setValue(kCurrentKey, QString(words.title).toLower());
    }
}

void DockLayouts::remember() {
    if (m_isApplied && m_window.isVisible()) stateOf(m_current) = m_window.saveState(kLayoutVersion);
}

void DockLayouts::apply() {
    m_isApplied = true;
    hideTabBars(m_window);
    m_window.restoreState(stateOf(m_current), kLayoutVersion) ? placeMissingDocks() : reset();
}

/// The layout was stored by a release that did not have them.
void DockLayouts::placeMissingDocks() {
    Plan plan = planOf(m_current);
    plan.bottom.push_back(plan.right);
    const auto isStored = [this](const char* name) { return namesDock(stateOf(m_current), name); };
    for (const Stack& stack : plan.bottom) {
        const auto stored = std::ranges::find_if(stack.open, isStored);
        QDockWidget* neighbour = stored == stack.open.end() ? nullptr : dock(*stored);
        for (const auto* names : {&stack.open, &stack.closed}) {
            for (const char* name : *names) {
                if (isStored(name)) continue;
                m_window.removeDockWidget(dock(name));
                m_window.addDockWidget(Qt::BottomDockWidgetArea, dock(name));
                if (neighbour && !neighbour->isFloating()) m_window.tabifyDockWidget(neighbour, dock(name));
                dock(name)->setVisible(names == &stack.open);
                if (neighbour) neighbour->raise();
            }
        }
    }
}

bool DockLayouts::eventFilter(QObject*, QEvent* event) {
    if (event->spontaneous()) return false;
    if (event->type() == QEvent::Show) {
        for (QDockWidget* parked : std::exchange(m_parkedDocks, {})) parked->show();
        if (!m_isApplied) apply();
    } else if (event->type() == QEvent::Hide) {
        stateOf(m_current) = m_window.saveState(kLayoutVersion);
        for (QDockWidget* each : m_docks) {
            if (!each->isFloating() || each->isHidden()) continue;
            each->hide();
            m_parkedDocks << each;
        }
    }
    return false;
}

}  // namespace lanescope

#include "moc_dock_layouts.cpp"
