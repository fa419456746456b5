find_package(OpenCL REQUIRED)
add_executable(opencl_storm opencl_storm.cpp)
target_link_libraries(opencl_storm PRIVATE OpenCL::OpenCL Threads::Threads)
set_target_properties(opencl_storm PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/programs")
