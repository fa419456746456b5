lanescope_library(launcher
    SOURCES child_process.cpp descendants.cpp environment.cpp group_witness.cpp installation.cpp
            output_name.cpp preload.cpp program_path.cpp
    PUBLIC lanescope_base)
