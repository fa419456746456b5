lanescope_library(launcher
    SOURCES child_process.cpp descendants.cpp environment.cpp group_witness.cpp installation.cpp
            output_name.cpp preload.cpp program_path.cpp
    PUBLIC lanescope_base)
set_source_files_properties(preload.cpp PROPERTIES
    COMPILE_DEFINITIONS "LANESCOPE_SANITIZER_RUNTIME=\"${LANESCOPE_SANITIZER_RUNTIME}\"")
