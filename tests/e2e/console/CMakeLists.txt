lanescope_hip_program(console_source SOURCE source_kernels.hip OPTIONS -O0 -g)
lanescope_hip_program(console_inlined SOURCE inlined_kernel.hip OPTIONS -O1 -g)
lanescope_hip_program(console_machine SOURCE machine_kernels.hip OPTIONS -O3)
lanescope_test(console
    SOURCES commands_test.cpp inspection_test.cpp waves_test.cpp
    LIBRARIES lanescope_console lanescope_lsc
    DEPENDS lanescope lanescope_emulator lanescope_recorder
            hip_console_source hip_console_inlined hip_console_machine)
