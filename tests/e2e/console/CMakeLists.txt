lanescope_hip_program(console_source SOURCE source_kernels.hip OPTIONS -O0 -g)
lanescope_hip_program(console_inlined SOURCE inlined_kernel.hip OPTIONS -O1 -g)
lanescope_hip_program(console_machine SOURCE machine_kernels.hip OPTIONS -O3)
lanescope_hip_program(divergent SOURCE divergent_kernels.hip OPTIONS -O0 -g --offload-arch=gfx90a --offload-arch=gfx1030)
lanescope_hip_program_for(divergent_newer SOURCE divergent_kernels.hip TARGETS gfx942 gfx1100 OPTIONS -O0 -g)
lanescope_hip_program_for(divergent_wide SOURCE divergent_kernels.hip TARGETS gfx1100_wave64 OPTIONS -O0 -g)
lanescope_hip_program(divergent_optimised SOURCE divergent_kernels.hip OPTIONS -O2 -g)
lanescope_test(console
    SOURCES commands_test.cpp debugger_test.cpp inspection_test.cpp waves_test.cpp
    LIBRARIES lanescope_console lanescope_lanes lanescope_lsc lanescope_replay
    DEPENDS lanescope lanescope_emulator lanescope_recorder
            hip_console_source hip_console_inlined hip_console_machine hip_divergent hip_divergent_newer hip_divergent_wide hip_divergent_optimised opencl_pipeline)
