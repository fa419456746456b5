find_package(OpenCL REQUIRED)

add_executable(opencl_scenarios programs/scenarios.cpp)
add_executable(opencl_late_loader programs/late_loader.cpp)
add_library(opencl_odd_layer MODULE programs/odd_layer.cpp)
add_library(opencl_paper_driver SHARED programs/paper_driver.cpp)
add_library(opencl_loader_plugin MODULE programs/plugin.cpp)
add_library(opencl_driver_plugin MODULE programs/plugin.cpp)
target_link_libraries(opencl_scenarios PRIVATE OpenCL::OpenCL Threads::Threads)
target_link_libraries(opencl_loader_plugin PRIVATE OpenCL::OpenCL)
target_link_libraries(opencl_driver_plugin PRIVATE opencl_paper_driver)
set_target_properties(opencl_paper_driver PROPERTIES CXX_VISIBILITY_PRESET default)
set_target_properties(opencl_driver_plugin PROPERTIES BUILD_RPATH "$ORIGIN")

set(programs opencl_scenarios opencl_late_loader opencl_odd_layer opencl_paper_driver opencl_loader_plugin
             opencl_driver_plugin)
set(folder "${PROJECT_BINARY_DIR}/tests/programs")
set_target_properties(${programs} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}" LIBRARY_OUTPUT_DIRECTORY "${folder}"
                      PREFIX "" INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR};${OpenCL_INCLUDE_DIRS}")
foreach(program IN LISTS programs)
    target_compile_options(${program} PRIVATE -O0)
endforeach()

lanescope_test(opencl SOURCES opencl_test.cpp device_clock_test.cpp "${PROJECT_SOURCE_DIR}/capture/opencl/device_clock.cpp"
    LIBRARIES lanescope_test_recording lanescope_spool lanescope_opencl_table
    DEPENDS lanescope lanescope_recorder ${programs})
target_compile_definitions(test_opencl PRIVATE "OPENCL_LOADER=\"${OpenCL_LIBRARY}\"")
