#pragma once

#include <QApplication>
#include <QSettings>
#include <cstdio>
#include <optional>

#include "widgets/window/main_window.h"

namespace lanescope {

/// A full-HD window that needs no display. Any failure in it ends the benchmark.
class OffscreenWindow {
public:
    OffscreenWindow(int& argc, char** argv) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        m_application.emplace(argc, argv);
        applyStoredTheme(m_unsaved.emplace(QString(), QSettings::IniFormat));
        MainWindow& window = m_window.emplace(WindowSetup{}, *m_unsaved);
        QObject::connect(&window, &MainWindow::failed, [](const QString& sentence) {
            std::fprintf(stderr, "%s\n", qUtf8Printable(sentence));
            std::_Exit(2);
        });
        window.setFixedSize(1920, 1080);
        window.show();
    }

    MainWindow& get() { return *m_window; }

private:
    std::optional<QApplication> m_application;
    std::optional<QSettings> m_unsaved;
    std::optional<MainWindow> m_window;
};

}  // namespace lanescope
