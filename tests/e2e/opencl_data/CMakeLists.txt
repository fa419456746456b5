find_package(OpenCL REQUIRED)

add_executable(opencl_building programs/building.cpp)
add_executable(opencl_launching programs/launching.cpp)
add_library(opencl_other_driver MODULE programs/other_driver.cpp)
set(programs opencl_building opencl_launching opencl_other_driver)
set_target_properties(${programs} PROPERTIES CXX_VISIBILITY_PRESET default
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/programs"
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/programs")
foreach(program IN LISTS programs)
    target_include_directories(${program} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_compile_options(${program} PRIVATE -O0 -g1)
    target_link_libraries(${program} PRIVATE OpenCL::OpenCL)
endforeach()

lanescope_test(opencl_data SOURCES data_test.cpp programs_test.cpp
               LIBRARIES lanescope_test_recording nlohmann_json::nlohmann_json DEPENDS lanescope ${programs})
