set(programs "${PROJECT_BINARY_DIR}/tests/programs")

add_library(markers_roctx64 SHARED roctx_library.cpp)
target_compile_definitions(markers_roctx64 PRIVATE BASE=100)
set_target_properties(markers_roctx64 PROPERTIES OUTPUT_NAME roctx64)
add_library(markers_sdk_roctx SHARED roctx_library.cpp)
target_compile_definitions(markers_sdk_roctx PRIVATE BASE=200 FROM_THE_SDK)
set_target_properties(markers_sdk_roctx PROPERTIES OUTPUT_NAME rocprofiler-sdk-roctx)
add_library(markers_renamed SHARED roctx_library.cpp)
target_compile_definitions(markers_renamed PRIVATE BASE=300)
add_library(markers_plugin MODULE roctx_plugin.cpp)
target_link_libraries(markers_plugin PRIVATE markers_renamed)

add_executable(markers_roctx_linked roctx_linked.cpp)
target_link_libraries(markers_roctx_linked PRIVATE markers_sdk_roctx)
add_executable(markers_roctx_loader roctx_loader.cpp)
set(helpers markers_roctx64 markers_sdk_roctx markers_renamed markers_plugin markers_roctx_linked markers_roctx_loader)

find_path(LANESCOPE_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(LANESCOPE_NVTX_INCLUDE_DIR)
    add_executable(markers_nvtx nvtx_program.cpp)
    target_include_directories(markers_nvtx SYSTEM PRIVATE "${LANESCOPE_NVTX_INCLUDE_DIR}")
    list(APPEND helpers markers_nvtx)
endif()
set_target_properties(${helpers} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${programs}" LIBRARY_OUTPUT_DIRECTORY "${programs}")
set_property(TARGET ${helpers} APPEND PROPERTY INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}")

lanescope_test(markers SOURCES markers_test.cpp LIBRARIES lanescope_test_recording
               DEPENDS lanescope lanescope_recorder ${helpers})
