lanescope_widgets(arguments
    SOURCES arguments_view.cpp launch_details.cpp selection_details.cpp
    PUBLIC lanescope_widgets_common
    PRIVATE lanescope_arguments lanescope_names)
