if(LANESCOPE_CAPTURE_ONLY)
    return()
endif()

lanescope_hip_program(recorder_cost SOURCE cost.hip)
lanescope_benchmark(recorder SOURCES recorder_benchmark.cpp
                    DEPENDS lanescope lanescope_emulator lanescope_recorder hip_recorder_cost)
