#pragma once

#include <QFrame>
#include <QPointer>
#include <vector>

class QLineEdit;
class QMenu;
class QMenuBar;
class QTreeWidget;

namespace lanescope {

/// Finds any command of the menus by a few of its letters. It lies over the top of the menus' window.
class CommandPalette : public QFrame {
public:
    explicit CommandPalette(QMenuBar& menus);

    void open();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Command {
        QPointer<QAction> action;
        QString title;
        /// The menus that lead to it.
        QString path;
    };

    void collect(const QList<QAction*>& actions, const QString& path);
    void filter();
    void runCurrent();
    void dismiss();
    void place();

    QMenuBar& m_menus;
    QLineEdit* m_search;
    QTreeWidget* m_list;
    std::vector<Command> m_commands;
    QPointer<QWidget> m_focusBefore;
};

}  // namespace lanescope
