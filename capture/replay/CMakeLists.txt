lanescope_library(device_replay
    SOURCES device_replay.cpp module_launch.cpp module_memory.cpp opencl_launch.cpp opencl_memory.cpp opencl_program.cpp
            relocation.cpp
    PUBLIC lanescope_replay PRIVATE lanescope_codeobject_unpack lanescope_content_hash lanescope_runtimes)
