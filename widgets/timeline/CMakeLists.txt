lanescope_widgets(timeline
    SOURCES time_scale.cpp timeline_frame.cpp timeline_painter.cpp timeline_view.cpp track_layout.cpp
    PUBLIC lanescope_widgets_common)
