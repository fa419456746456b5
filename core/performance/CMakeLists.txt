lanescope_library(performance
    SOURCES advice.cpp analysis.cpp architecture.cpp comparison.cpp copy_bandwidth.cpp counters.cpp device_memory.cpp
            device_time.cpp gap_patterns.cpp host_walk.cpp idle_time.cpp kernel_catalog.cpp kernel_shapes.cpp lacks.cpp
            launch_latency.cpp name_meanings.cpp pinned_memory.cpp range_times.cpp settings.cpp time_order.cpp
            work_fields.cpp work_reader.cpp work_tracks.cpp
    PUBLIC lanescope_analysis PRIVATE lanescope_codeobject lanescope_lsc lanescope_names)
