lanescope_widgets(window
    SOURCES main_window.cpp main_window_menus.cpp notices.cpp screenshot.cpp workspace.cpp
    PUBLIC lanescope_lsc lanescope_widgets_arguments lanescope_widgets_capture lanescope_widgets_events
           lanescope_widgets_lanes lanescope_widgets_start lanescope_widgets_statistics
           lanescope_widgets_timeline
    PRIVATE Qt6::Svg)
