lanescope_widgets(collectives
    SOURCES collectives_view.cpp grid_painter.cpp grid_view.cpp job_grids.cpp operation_pane.cpp
    PUBLIC lanescope_widgets_analysis)
