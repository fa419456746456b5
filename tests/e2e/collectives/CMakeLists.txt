set(programs "${PROJECT_BINARY_DIR}/tests/programs")

# Two copies of the stand-in, under the names of RCCL and NCCL.
_lanescope_hip_compile("${CMAKE_CURRENT_BINARY_DIR}/stand_in.o" programs/stand_in.hip -O1)
add_custom_target(collectives_stand_in_object DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/stand_in.o")
foreach(name rccl nccl)
    add_library(stand_in_${name} SHARED "${CMAKE_CURRENT_BINARY_DIR}/stand_in.o")
    add_dependencies(stand_in_${name} collectives_stand_in_object)
    target_link_libraries(stand_in_${name} PRIVATE "${LANESCOPE_HIP_RUNTIME}" ${CMAKE_DL_LIBS})
    set_target_properties(stand_in_${name} PROPERTIES LINKER_LANGUAGE CXX OUTPUT_NAME ${name}
                          LIBRARY_OUTPUT_DIRECTORY "${programs}/stand_in")
endforeach()

lanescope_hip_program(ranks SOURCE programs/ranks.hip FOLDER "${programs}" OPTIONS -O1)
target_link_libraries(hip_ranks PRIVATE stand_in_rccl)

add_executable(collectives_two_copies programs/two_copies.cpp)
add_library(collectives_plugin MODULE programs/two_copies.cpp)
target_compile_definitions(collectives_plugin PRIVATE AS_PLUGIN)
target_link_libraries(collectives_plugin PRIVATE stand_in_rccl)
set_target_properties(collectives_two_copies collectives_plugin PROPERTIES INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}"
                      RUNTIME_OUTPUT_DIRECTORY "${programs}" LIBRARY_OUTPUT_DIRECTORY "${programs}")

lanescope_test(jobs SOURCES logs_test.cpp mpi_test.cpp
    LIBRARIES lanescope_collectives lanescope_export lanescope_import lanescope_test_recording nlohmann_json::nlohmann_json
    DEPENDS collectives_plugin collectives_two_copies hip_ranks lanescope stand_in_nccl)
