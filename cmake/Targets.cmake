# The kinds of target that the project's folders define.

# lanescope_add_jobs([EXCEPT folder])
# Adds each subfolder that has a CMakeLists.txt. A subfolder holds one job.
function(lanescope_add_jobs)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "EXCEPT" "")
    file(GLOB lists CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt")
    list(REMOVE_ITEM lists "${CMAKE_CURRENT_SOURCE_DIR}/${arg_EXCEPT}/CMakeLists.txt")
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory("${folder}")
    endforeach()
endfunction()

# lanescope_library(NAME SOURCES file... [PUBLIC library...] [PRIVATE library...])
# Defines the static library lanescope_NAME. Includes are written from the project's root.
function(lanescope_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
    add_library(lanescope_${name} STATIC ${arg_SOURCES})
    target_include_directories(lanescope_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
    target_link_libraries(lanescope_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# lanescope_stand_alone(TARGET)
# Makes a program or a preloaded library need nothing of the machine but its C library.
function(lanescope_stand_alone target)
    # A sanitiser's runtime brings the shared C++ library, and exceptions must have only one.
    if(NOT LANESCOPE_SANITIZE)
        target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,defs)
    endif()
    link_to_old_libc(${target})
endfunction()

# lanescope_recorder_part(NAME SOURCES file... [EXPORTS pattern...] [LIBRARIES library...])
# Defines the object library lanescope_NAME_part, and links it into the recorder, which then exports the symbols
# that match the patterns.
function(lanescope_recorder_part name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;EXPORTS;LIBRARIES")
    add_library(lanescope_${name}_part OBJECT ${arg_SOURCES})
    target_link_libraries(lanescope_${name}_part PRIVATE lanescope_spool ${arg_LIBRARIES} ${CMAKE_DL_LIBS})
    target_link_libraries(lanescope_recorder PRIVATE lanescope_${name}_part)
    set_property(TARGET lanescope_recorder APPEND PROPERTY EXPORTED_SYMBOLS ${arg_EXPORTS})
endfunction()

set(LANESCOPE_GENERATED "${PROJECT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${LANESCOPE_GENERATED}")

# lanescope_function_table(NAME SOURCES file... TABLE file OUTPUTS name...)
# Builds a generator, and runs it with the table and LANESCOPE_GENERATED, where it writes the outputs. Link
# lanescope_NAME_table to include them.
function(lanescope_function_table name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "TABLE" "SOURCES;OUTPUTS")
    add_executable(lanescope_${name}_generator ${arg_SOURCES})
    target_link_libraries(lanescope_${name}_generator PRIVATE lanescope_generator)
    set_target_properties(lanescope_${name}_generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    list(TRANSFORM arg_OUTPUTS PREPEND "${LANESCOPE_GENERATED}/")
    cmake_path(ABSOLUTE_PATH arg_TABLE)
    add_custom_command(OUTPUT ${arg_OUTPUTS} COMMAND lanescope_${name}_generator "${arg_TABLE}" "${LANESCOPE_GENERATED}"
                       DEPENDS lanescope_${name}_generator "${arg_TABLE}" VERBATIM)
    if(LANESCOPE_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
        # A wrapper's parameters match its callers' only as the processor passes them.
        set_source_files_properties(${arg_OUTPUTS} PROPERTIES COMPILE_FLAGS -fno-sanitize=function)
    endif()
    list(FILTER arg_OUTPUTS EXCLUDE REGEX "\\.cpp$")
    add_library(lanescope_${name}_table INTERFACE ${arg_OUTPUTS})
    target_include_directories(lanescope_${name}_table INTERFACE "${LANESCOPE_GENERATED}")
endfunction()

# lanescope_test(NAME SOURCES file... [LIBRARIES library...] [DEPENDS target...] [OWN_MAIN])
# Defines the GoogleTest program build/tests/bin/test_NAME. CTest lists each of its tests.
function(lanescope_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "OWN_MAIN" "" "SOURCES;LIBRARIES;DEPENDS")
    add_executable(test_${name} ${arg_SOURCES})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
    # Assertions take longer to optimise than to run.
    target_compile_options(test_${name} PRIVATE -O0)
    target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} lanescope_test_support GTest::gmock GTest::gtest)
    if(NOT arg_OWN_MAIN)
        target_link_libraries(test_${name} PRIVATE GTest::gtest_main)
    endif()
    if(arg_DEPENDS)
        add_dependencies(test_${name} ${arg_DEPENDS})
    endif()
    set(seconds 600)
    if(LANESCOPE_SANITIZE)
        set(seconds 3000)
    endif()
    gtest_discover_tests(test_${name} TEST_PREFIX "${name}." DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                         NO_PRETTY_VALUES PROPERTIES TIMEOUT ${seconds})
endfunction()

# lanescope_benchmark(NAME SOURCES file... [LIBRARIES library...] [DEPENDS target...])
# Defines the program build/tests/bin/benchmark_NAME, which CTest does not run.
function(lanescope_benchmark name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEPENDS")
    add_executable(benchmark_${name} ${arg_SOURCES})
    set_target_properties(benchmark_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
    target_link_libraries(benchmark_${name} PRIVATE ${arg_LIBRARIES} lanescope_test_support benchmark::benchmark)
    if(arg_DEPENDS)
        add_dependencies(benchmark_${name} ${arg_DEPENDS})
    endif()
endfunction()
