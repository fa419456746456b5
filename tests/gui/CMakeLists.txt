lanescope_hip_program(halves SOURCE halves.hip OPTIONS -O0 -g)

find_package(OpenCL REQUIRED)
add_executable(paced paced.cpp)
set_target_properties(paced PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/programs")
target_include_directories(paced PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(paced PRIVATE -O0 -g1)
target_link_libraries(paced PRIVATE OpenCL::OpenCL)

lanescope_test(gui OWN_MAIN
    SOURCES answers_test.cpp capture_test.cpp collectives_test.cpp data_test.cpp getting_around_test.cpp imports_test.cpp
            lanes_test.cpp live_test.cpp navigation_test.cpp settings_test.cpp trace_views_test.cpp window_test.cpp
    LIBRARIES lanescope_import lanescope_made_job lanescope_ssh_server lanescope_widgets_window Qt6::Test
    DEPENDS hip_divergent hip_halves host_program hip_pipeline lanescope lanescope-gui opencl_pipeline paced)
