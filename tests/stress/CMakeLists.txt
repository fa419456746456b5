find_package(OpenCL REQUIRED)
add_executable(counted_calls counted_calls.cpp)
target_link_libraries(counted_calls PRIVATE OpenCL::OpenCL Threads::Threads)
set_target_properties(counted_calls PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/programs")

add_test(NAME stress.KillsLoseNoReturnedCall
         COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/kills.py" --build "${PROJECT_BINARY_DIR}" --rounds 12)
