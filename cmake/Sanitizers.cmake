# Builds everything with -fsanitize=${LANESCOPE_SANITIZE}. The first report ends the process.

string(REPLACE "-O2" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(-fsanitize=${LANESCOPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
# LLVM has no run-time type information.
add_compile_options(-fno-sanitize=vptr)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${LANESCOPE_SANITIZE})

# The recorder and the emulated GPU run in programs that have no sanitiser, so the launcher preloads its runtime.
if(LANESCOPE_SANITIZE MATCHES "address" AND NOT LANESCOPE_SANITIZE MATCHES "fuzzer")
    set(runtime libasan.so)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
        set(runtime libclang_rt.asan-x86_64.so)
        add_link_options(-shared-libsan)
    endif()
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=${runtime}
                    OUTPUT_VARIABLE LANESCOPE_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
    cmake_path(GET LANESCOPE_SANITIZER_RUNTIME PARENT_PATH runtime_folder)
    add_link_options("LINKER:-rpath,${runtime_folder}")
endif()

# The programs that tests record stand for users' own, which have no sanitiser.
function(_lanescope_spare_programs folder)
    get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        get_target_property(type ${target} TYPE)
        get_target_property(libraries ${target} LINK_LIBRARIES)
        list(FILTER libraries EXCLUDE REGEX "_(headers|table)$")
        if(type MATCHES "EXECUTABLE|SHARED|MODULE" AND NOT libraries MATCHES "lanescope_")
            target_compile_options(${target} PRIVATE -fno-sanitize=all)
            target_link_options(${target} PRIVATE -fno-sanitize=all)
        endif()
        # Or the sanitiser would load the system's C++ library, which is too old for that runtime.
        if(target MATCHES "_rocm6$")
            target_link_libraries(${target} PRIVATE -Wl,--no-as-needed stdc++)
        endif()
    endforeach()
    get_directory_property(subfolders DIRECTORY "${folder}" SUBDIRECTORIES)
    foreach(subfolder IN LISTS subfolders)
        _lanescope_spare_programs("${subfolder}")
    endforeach()
endfunction()
if(LANESCOPE_TESTS)
    cmake_language(DEFER CALL _lanescope_spare_programs "${PROJECT_SOURCE_DIR}/tests")
    cmake_language(DEFER CALL _lanescope_spare_programs "${PROJECT_SOURCE_DIR}/resources")
endif()
