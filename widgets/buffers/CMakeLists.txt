lanescope_widgets(buffers
    SOURCES buffer_controls.cpp buffer_view.cpp element_table.cpp heat_map.cpp history_table.cpp
    PUBLIC lanescope_buffers lanescope_widgets_plots
    PRIVATE lanescope_names)
