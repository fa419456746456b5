lanescope_hip_program(cli_scale SOURCE scale.hip OPTIONS -O1 -g)

add_library(future_hip_runtime MODULE future_runtime.cpp)
set_target_properties(future_hip_runtime PROPERTIES CXX_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/programs")

lanescope_test(cli
    SOURCES doctor_test.cpp examples_test.cpp help_files_test.cpp launching_test.cpp overhead_test.cpp reading_test.cpp
            remote_test.cpp terminal_test.cpp
    LIBRARIES lanescope_ssh_server nlohmann_json::nlohmann_json
    DEPENDS examples lanescope hip_cli_scale future_hip_runtime opencl_other_driver opencl_storm)
target_compile_definitions(test_cli PRIVATE
    "SYSTEM_HIP_RUNTIME=\"${LANESCOPE_HIP_RUNTIME}\"" "ROCM6_HIP_RUNTIME=\"${LANESCOPE_ROCM6_RUNTIME}\"")
