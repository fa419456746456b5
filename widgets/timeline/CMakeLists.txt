lanescope_widgets(timeline
    SOURCES counter_painter.cpp time_scale.cpp timeline_frame.cpp timeline_painter.cpp timeline_scene.cpp timeline_view.cpp
            timeline_view_input.cpp track_layout.cpp
    PUBLIC lanescope_widgets_common)
