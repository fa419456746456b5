lanescope_hip_program(guest SOURCE programs/hip_guest.hip OPTIONS -g)

find_package(OpenCL REQUIRED)
add_executable(opencl_guest programs/opencl_guest.cpp)
target_include_directories(opencl_guest PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(opencl_guest PRIVATE -g -O1)
target_link_libraries(opencl_guest PRIVATE OpenCL::OpenCL Threads::Threads)
set_target_properties(opencl_guest PROPERTIES OUTPUT_NAME guest
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/programs/opencl")

lanescope_test(guest SOURCES choices_test.cpp guest_fixture.cpp survival_test.cpp
    LIBRARIES lanescope_collector lanescope_test_recording
    DEPENDS lanescope hip_guest markers_sdk_roctx opencl_guest)
