lanescope_hip_program(pipeline SOURCE programs/pipeline.hip OPTIONS -g -O2)
lanescope_hip_program(data_memory SOURCE programs/memory.hip OPTIONS -g -O2)
lanescope_code_object(data_memory_doubled SOURCE programs/memory.hip OPTIONS -O2 -DWEIGHT=2)
lanescope_code_object(data_fetch_doubled SOURCE programs/fetch_doubled.hip OPTIONS -O2)

find_package(OpenCL REQUIRED)
add_executable(opencl_pipeline programs/pipeline.cpp)
set_target_properties(opencl_pipeline PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/programs")
target_include_directories(opencl_pipeline PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(opencl_pipeline PRIVATE -O0 -g1)
target_compile_definitions(opencl_pipeline PRIVATE "STAGES=\"${CMAKE_CURRENT_SOURCE_DIR}/programs/stages.cl\"")
target_link_libraries(opencl_pipeline PRIVATE OpenCL::OpenCL)

lanescope_test(data SOURCES memory_test.cpp pipeline_test.cpp
    LIBRARIES lanescope_test_recording nlohmann_json::nlohmann_json
    DEPENDS lanescope hip_pipeline hip_data_memory code_data_memory_doubled code_replayed_changed
            code_data_fetch_doubled opencl_launching opencl_pipeline)
