lanescope_widgets(lanes
    SOURCES code_pane.cpp console_view.cpp lane_debugger.cpp lane_strip.cpp lanes_view.cpp
            register_models.cpp
    PUBLIC lanescope_lanes lanescope_widgets_common
    PRIVATE lanescope_console lanescope_names lanescope_widgets_code)
