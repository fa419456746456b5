lanescope_library(checks
    SOURCES barrier_check.cpp bounds_check.cpp check.cpp collective_faults.cpp failed_calls.cpp finding.cpp
            instruction_role.cpp launch_checker.cpp lifetimes.cpp nan_check.cpp nan_finder.cpp race_check.cpp reporter.cpp
            shadow.cpp uninitialized_check.cpp watcher.cpp written_memory.cpp
    PUBLIC lanescope_trace PRIVATE lanescope_collectives lanescope_lanes lanescope_replay)
set_source_files_properties(nan_check.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
