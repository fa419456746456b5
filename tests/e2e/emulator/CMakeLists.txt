lanescope_hip_program(emulator_memory SOURCE memory.hip)
lanescope_hip_program(emulator_execution SOURCE execution.hip)
lanescope_hip_program(emulator_faults SOURCE faults.hip OPTIONS -g)
lanescope_hip_program(emulator_faults_unoptimised SOURCE faults.hip OPTIONS -g -O0)
lanescope_hip_program(emulator_foreign SOURCE foreign.hip OPTIONS --offload-arch=gfx906 --offload-arch=gfx1030)
lanescope_code_object(emulator_module SOURCE module.hip)

lanescope_test(emulator SOURCES emulator_test.cpp
    DEPENDS lanescope lanescope_emulator hip_emulator_memory hip_emulator_execution hip_emulator_faults
            hip_emulator_faults_unoptimised hip_emulator_foreign code_emulator_module)
