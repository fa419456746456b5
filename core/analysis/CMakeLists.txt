lanescope_library(analysis
    SOURCES allocation_list.cpp
            duration_sample.cpp event_list.cpp hardware_counters.cpp inventory.cpp memory_use.cpp
            relations.cpp sorted_order.cpp statistics.cpp summary.cpp time_order.cpp
    PUBLIC lanescope_trace)
