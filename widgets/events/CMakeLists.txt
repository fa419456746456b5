lanescope_widgets(events
    SOURCES event_table.cpp events_view.cpp
    PUBLIC lanescope_analysis lanescope_widgets_common)
