lanescope_widgets(code SOURCES code_view.cpp PUBLIC lanescope_widgets_common)
