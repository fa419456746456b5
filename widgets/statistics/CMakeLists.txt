lanescope_widgets(statistics
    SOURCES histogram_plot.cpp statistics_model.cpp statistics_view.cpp
    PUBLIC lanescope_analysis lanescope_widgets_common
    PRIVATE "${LANESCOPE_QCUSTOMPLOT}" Qt6::PrintSupport)
target_compile_definitions(lanescope_widgets_statistics PRIVATE QCUSTOMPLOT_USE_LIBRARY)
