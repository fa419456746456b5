lanescope_widgets(plots
    SOURCES histogram_plot.cpp series_plot.cpp value_plot.cpp
    PUBLIC lanescope_buffers lanescope_report lanescope_widgets_common
    PRIVATE "${LANESCOPE_QCUSTOMPLOT}" Qt6::PrintSupport)
target_compile_definitions(lanescope_widgets_plots PRIVATE QCUSTOMPLOT_USE_LIBRARY)
