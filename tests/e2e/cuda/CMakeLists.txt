if(NOT TARGET test_device)
    return()
endif()

add_library(cuda_stand_in SHARED stand_in/device.cpp stand_in/driver.cpp stand_in/kernels.cpp stand_in/launches.cpp)
add_library(cupti_stand_in SHARED stand_in/cupti.cpp)
target_include_directories(cuda_stand_in PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_options(cuda_stand_in PUBLIC -O0)
target_link_libraries(cuda_stand_in PUBLIC lanescope_cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(cupti_stand_in PRIVATE cuda_stand_in)
set_target_properties(cuda_stand_in cupti_stand_in PROPERTIES CXX_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/cuda-stand-in")
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
set_target_properties(cupti_stand_in PROPERTIES OUTPUT_NAME cupti SOVERSION 12)

lanescope_test(cuda SOURCES stand_in_test.cpp LIBRARIES cuda_driver_tests
               DEPENDS lanescope lanescope_recorder cuda_driver cuda_stand_in cupti_stand_in)
