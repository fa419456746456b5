lanescope_widgets(allocations
    SOURCES allocation_table.cpp allocations_view.cpp
    PUBLIC lanescope_analysis lanescope_widgets_common
    PRIVATE lanescope_arguments)
