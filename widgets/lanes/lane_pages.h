#pragma once

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QStackedWidget;
class QTabBar;
class QTableView;

namespace lanescope {

class GridMap;
class LaneDebugger;
class LaneStudies;
class SnapshotModel;

/// The tables of the selected wave, one at a time.
class LanePages : public QWidget {
public:
    enum Page { Variables, VectorRegisters, ScalarRegisters, Lds, Private, Calls, Accesses, Grid };

    LanePages(LaneDebugger& debugger, const LaneStudies& studies);

    /// By its title, in lower case. Throws Error for another word.
    void choose(const QString& title);

private:
    QTableView* addTable(const char* title, const char* name, SnapshotModel* model);
    void addPage(const char* title, QWidget* page);
    QWidget* makeTools();
    void refresh();
    void showPage();
    void fitColumns();
    void followSelection();
    void askAboutColumn(QPoint position);

    LaneDebugger& m_debugger;
    QTabBar* m_tabs;
    QStackedWidget* m_pages;
    QWidget* m_tools = nullptr;
    QLineEdit* m_expression;
    QComboBox* m_format;
    QCheckBox* m_colors;
    GridMap* m_grid;
    /// By their pages.
    QList<QTableView*> m_tables;
    bool m_isFollowing = false;
};

}  // namespace lanescope
