lanescope_library(analysis
    SOURCES allocation_list.cpp
            duration_sample.cpp event_list.cpp hardware_counters.cpp inventory.cpp memory_use.cpp
            range_summary.cpp relations.cpp search.cpp sorted_order.cpp statistics.cpp summary.cpp time_order.cpp
    PUBLIC lanescope_trace)
