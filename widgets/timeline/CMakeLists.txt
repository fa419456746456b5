lanescope_widgets(timeline
    SOURCES counter_painter.cpp minimap.cpp ruler_painter.cpp search_bar.cpp time_scale.cpp
            timeline_frame.cpp timeline_painter.cpp timeline_pane.cpp timeline_scene.cpp timeline_view.cpp
            timeline_view_input.cpp timeline_view_tracks.cpp track_layout.cpp
    PUBLIC lanescope_performance lanescope_widgets_common)
