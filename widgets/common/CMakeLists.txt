lanescope_widgets(common
    SOURCES background_job.cpp panel.cpp plain_text.cpp theme.cpp trace_context.cpp
    PUBLIC lanescope_trace Qt6::Widgets
    PRIVATE lanescope_names lanescope_icons Qt6::Svg)
