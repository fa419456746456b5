lanescope_hip_program(lanes_o0 SOURCE lane_kernels.hip OPTIONS -g -O0)
lanescope_hip_program(lanes_o3 SOURCE lane_kernels.hip OPTIONS -g -O3)
lanescope_hip_program(replayed SOURCE replay_kernels.hip OPTIONS -g -O2)
lanescope_code_object(replayed_changed SOURCE replay_kernels.hip OPTIONS -O1 -DCHANGED)
lanescope_hip_program(arguments_described SOURCE argument_kinds.hip OPTIONS -g)
lanescope_hip_program(arguments_bare SOURCE argument_kinds.hip)

lanescope_test(lanes_e2e SOURCES arguments_test.cpp replay_test.cpp stepping_test.cpp
    LIBRARIES lanescope_lanes lanescope_lsc lanescope_replay
    DEPENDS lanescope lanescope_emulator lanescope_recorder hip_lanes_o0 hip_lanes_o3 hip_replayed
            code_replayed_changed hip_arguments_described hip_arguments_bare)

# Clang 19 is known to accept only Debian's headers and device libraries.
set(device_libraries "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode")
if(EXISTS "${device_libraries}/oclc_abi_version_500.bc")
    lanescope_clang_code(replayed_v5 SOURCE replay_kernels.hip
        OPTIONS -O1 --offload-arch=gfx90a -mcode-object-version=5 --rocm-path=/usr --hip-version=5.2.21153
                "--rocm-device-lib-path=${device_libraries}")
    add_dependencies(test_lanes_e2e code_replayed_v5)
endif()
