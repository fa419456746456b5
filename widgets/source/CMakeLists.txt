lanescope_widgets(source
    SOURCES program_texts.cpp source_view.cpp
    PUBLIC lanescope_widgets_common
    PRIVATE lanescope_widgets_code)
