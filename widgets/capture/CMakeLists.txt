lanescope_widgets(capture
    SOURCES capture_dialog.cpp capture_request.cpp capture_run.cpp output_terminal.cpp output_view.cpp
            recording_switch.cpp
    PUBLIC lanescope_widgets_common
    PRIVATE lanescope_lsc lanescope_numbers)
