lanescope_library(buffers
    SOURCES buffer_data.cpp buffer_export.cpp buffer_types.cpp dumped_launch.cpp element_comparer.cpp first_difference.cpp
            history.cpp launch_buffers.cpp memory_sweep.cpp overview.cpp transfers.cpp
    PUBLIC lanescope_arguments lanescope_numbers
    PRIVATE lanescope_export lanescope_names)
