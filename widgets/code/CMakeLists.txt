lanescope_widgets(code SOURCES code_colors.cpp code_view.cpp PUBLIC lanescope_widgets_common)
