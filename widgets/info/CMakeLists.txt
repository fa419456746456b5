lanescope_widgets(info
    SOURCES capture_details.cpp info_view.cpp
    PUBLIC lanescope_widgets_common
    PRIVATE lanescope_analysis)
