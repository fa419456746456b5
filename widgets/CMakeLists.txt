# Each source includes its own moc_NAME.cpp, which saves compiling Qt's headers once more for every folder.
set(CMAKE_AUTOMOC ON)
# The time of a frame goes to Qt and to the trace, so more optimisation here would only slow the build.
add_compile_options($<$<CONFIG:Release>:-O1>)

# Parsing Qt's headers would be most of the build. ccache keeps results made with a precompiled header only
# when it is told to.
if(LANESCOPE_CCACHE)
    list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros)
endif()
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(lanescope_qt_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
set_target_properties(lanescope_qt_headers PROPERTIES AUTOMOC OFF)
target_link_libraries(lanescope_qt_headers PRIVATE Qt6::Widgets)
target_precompile_headers(lanescope_qt_headers PRIVATE
    <algorithm> <memory> <span> <stop_token> <QAction> <QApplication> <QBoxLayout> <QHeaderView> <QKeyEvent>
    <QLabel> <QPainter> <QTableView> <QTimer> <QToolBar>)

# lanescope_widgets(NAME ...) defines the library lanescope_widgets_NAME, as lanescope_library does.
function(lanescope_widgets name)
    lanescope_library(widgets_${name} ${ARGN})
    target_precompile_headers(lanescope_widgets_${name} REUSE_FROM lanescope_qt_headers)
endfunction()

lanescope_add_jobs()
