lanescope_recorder_part(opencl_data
    SOURCES argument_info.cpp arguments.cpp binaries.cpp builds.cpp driver.cpp dump.cpp headers.cpp
            kernel_definition.cpp kernels.cpp memory.cpp memory_reader.cpp programs.cpp rehearsal.cpp
            samplers.cpp scanner.cpp second_try.cpp substitutes.cpp user_events.cpp
    LIBRARIES lanescope_clsource lanescope_opencl_table)
