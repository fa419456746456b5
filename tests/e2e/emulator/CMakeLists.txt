lanescope_hip_program(emulator_memory SOURCE memory.hip)
lanescope_hip_program(emulator_execution SOURCE execution.hip)
lanescope_hip_program(emulator_faults SOURCE faults.hip OPTIONS -g)
lanescope_hip_program(emulator_faults_unoptimised SOURCE faults.hip OPTIONS -g -O0)
lanescope_hip_program(emulator_foreign SOURCE foreign.hip OPTIONS --offload-arch=gfx906 --offload-arch=gfx1030)
lanescope_code_object(emulator_module SOURCE module.hip)

lanescope_test(emulator SOURCES emulator_test.cpp
    DEPENDS lanescope lanescope_emulator hip_emulator_memory hip_emulator_execution hip_emulator_faults
            hip_emulator_faults_unoptimised hip_emulator_foreign code_emulator_module)

# Debian's hipcc cannot make code object version 5, but its clang-19 can.
find_program(LANESCOPE_CLANG_19 clang++-19)
set(device_libraries "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode")
if(LANESCOPE_CLANG_19 AND EXISTS "${device_libraries}" AND LANESCOPE_HIPCC MATCHES "^(/usr)?/bin/")
    block()
        set(LANESCOPE_HIPCC "${LANESCOPE_CLANG_19}")
        lanescope_hip_program(emulator_version5 SOURCE version5.hip
            OPTIONS -x hip -O2 -w --rocm-path=/usr --hip-version=5.2.21153 --rocm-device-lib-path=${device_libraries})
    endblock()
    add_dependencies(test_emulator hip_emulator_version5)
endif()
