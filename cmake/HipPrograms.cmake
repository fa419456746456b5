# Compiles HIP programs: the bundled examples, and the programs that the tests record.
# These are custom commands because CMake's HIP language does not work with Debian's ROCm.

if(LANESCOPE_CAPTURE_ONLY)
    return()
endif()

find_program(LANESCOPE_HIPCC hipcc HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin REQUIRED)
find_library(LANESCOPE_HIP_RUNTIME amdhip64 HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib REQUIRED)

set(cache_home "$ENV{XDG_CACHE_HOME}")
if(NOT cache_home)
    set(cache_home "$ENV{HOME}/.cache")
endif()
find_file(LANESCOPE_ROCM6_RUNTIME libamdhip64.so.6 PATHS "${cache_home}/lanescope/rocm-6.3.3/lib" NO_DEFAULT_PATH
          DOC "A second HIP runtime for the end-to-end tests")

function(_lanescope_hip_compile output source)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET output PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")
    set(options ${ARGN})
    if(NOT options MATCHES "--offload-arch")
        list(APPEND options --offload-arch=gfx90a)
    endif()
    if(LANESCOPE_WERROR)
        list(APPEND options -Werror)
    endif()
    add_custom_command(OUTPUT "${output}"
        COMMAND "${LANESCOPE_HIPCC}" -std=c++17 -Wall -Wno-unused-command-line-argument -fPIC
                "-I${PROJECT_SOURCE_DIR}" ${options} -MD -MF "${output}.d" -c "${source}" -o "${output}"
        DEPENDS "${source}" DEPFILE "${output}.d" VERBATIM)
endfunction()

function(_lanescope_hip_link target name object runtime folder)
    add_executable(${target} "${object}")
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX OUTPUT_NAME "${name}"
                          RUNTIME_OUTPUT_DIRECTORY "${folder}")
    target_link_libraries(${target} PRIVATE "${runtime}" Threads::Threads ${CMAKE_DL_LIBS})
    # A runtime outside the system's folders finds its own dependencies only when it is loaded.
    target_link_options(${target} PRIVATE LINKER:--allow-shlib-undefined)
endfunction()

# lanescope_hip_program(NAME SOURCE file [FOLDER dir] [OPTIONS flag...])
# Defines the target hip_NAME. Without FOLDER it is a test program: build/tests/programs/system/NAME, linked
# to the system's runtime, and build/tests/programs/rocm6/NAME where the second runtime is installed.
function(lanescope_hip_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;FOLDER" "OPTIONS")
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.hip.o")
    _lanescope_hip_compile("${object}" "${arg_SOURCE}" ${arg_OPTIONS})
    if(arg_FOLDER)
        _lanescope_hip_link(hip_${name} ${name} "${object}" "${LANESCOPE_HIP_RUNTIME}" "${arg_FOLDER}")
        return()
    endif()
    set(programs "${PROJECT_BINARY_DIR}/tests/programs")
    add_custom_target(hip_${name}_object DEPENDS "${object}")
    add_custom_target(hip_${name})
    set(system "${LANESCOPE_HIP_RUNTIME}")
    set(rocm6 "${LANESCOPE_ROCM6_RUNTIME}")
    foreach(runtime system rocm6)
        if(${runtime})
            _lanescope_hip_link(hip_${name}_${runtime} ${name} "${object}" "${${runtime}}" "${programs}/${runtime}")
            add_dependencies(hip_${name}_${runtime} hip_${name}_object)
            add_dependencies(hip_${name} hip_${name}_${runtime})
        endif()
    endforeach()
endfunction()

# lanescope_code_object(NAME SOURCE file [OPTIONS flag...])
# Defines the target code_NAME, which makes the bare code object build/tests/code/NAME.co.
function(lanescope_code_object name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE" "OPTIONS")
    set(output "${PROJECT_BINARY_DIR}/tests/code/${name}.co")
    _lanescope_hip_compile("${output}" "${arg_SOURCE}" --cuda-device-only --no-gpu-bundle-output ${arg_OPTIONS})
    add_custom_target(code_${name} ALL DEPENDS "${output}")
endfunction()

# lanescope_clang_code(FILE SOURCE file [OPTIONS flag...])
# Defines the target code_FILE, which makes build/tests/code/FILE with Clang 19. Unlike Debian's hipcc, that
# writes code object versions 5 and 6, and compressed bundles.
function(lanescope_clang_code file)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE" "OPTIONS")
    find_program(LANESCOPE_CLANG NAMES clang++-19 clang++ REQUIRED)
    cmake_path(ABSOLUTE_PATH arg_SOURCE)
    set(output "${PROJECT_BINARY_DIR}/tests/code/${file}")
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/tests/code")
    add_custom_command(OUTPUT "${output}"
        COMMAND "${LANESCOPE_CLANG}" -x hip -std=c++17 -w --cuda-device-only ${arg_OPTIONS} -c "${arg_SOURCE}"
                -o "${output}"
        DEPENDS "${arg_SOURCE}" VERBATIM)
    add_custom_target(code_${file} DEPENDS "${output}")
endfunction()

# Sets RESULT to Clang 19's options for a target such as gfx942 or gfx1100_wave64. Debian's device libraries lack
# only the module with such a GPU's number, for which that of its predecessor serves.
function(_lanescope_options_for target result)
    string(REPLACE "_wave64" ";-mwavefrontsize64" options "--offload-arch=${target}")
    set(own "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode")
    set(links "${PROJECT_BINARY_DIR}/tests/bitcode")
    file(GLOB libraries RELATIVE "${own}" "${own}/*.bc")
    if(libraries)
        file(MAKE_DIRECTORY "${links}")
        file(CREATE_LINK "${own}/oclc_isa_version_940.bc" "${links}/oclc_isa_version_942.bc" SYMBOLIC)
        file(CREATE_LINK "${own}/oclc_isa_version_1030.bc" "${links}/oclc_isa_version_1100.bc" SYMBOLIC)
        foreach(library IN LISTS libraries)
            file(CREATE_LINK "${own}/${library}" "${links}/${library}" SYMBOLIC)
        endforeach()
        list(APPEND options --rocm-path=/usr --hip-version=5.2.21153 "--rocm-device-lib-path=${links}"
             -mcode-object-version=4)
    endif()
    set(${result} ${options} PARENT_SCOPE)
endfunction()

# lanescope_code_for(TARGET NAME SOURCE file [OPTIONS flag...])
# Defines the target code_NAME.co, which makes that bare code object for a GPU that Debian's hipcc may not know.
function(lanescope_code_for target name)
    _lanescope_options_for(${target} options)
    lanescope_clang_code(${name}.co ${ARGN} OPTIONS --no-gpu-bundle-output "-I${PROJECT_SOURCE_DIR}" ${options})
endfunction()

# lanescope_hip_program_for(NAME SOURCE file TARGETS target... [OPTIONS flag...])
# As lanescope_hip_program, with code for each of those GPUs.
function(lanescope_hip_program_for name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE" "TARGETS;OPTIONS")
    find_program(LANESCOPE_CLANG NAMES clang++-19 clang++ REQUIRED)
    set(LANESCOPE_HIPCC "${LANESCOPE_CLANG}")
    set(LANESCOPE_WERROR OFF)
    foreach(target IN LISTS arg_TARGETS)
        _lanescope_options_for(${target} options)
        list(APPEND arg_OPTIONS ${options})
    endforeach()
    lanescope_hip_program(${name} SOURCE "${arg_SOURCE}" OPTIONS -xhip -w ${arg_OPTIONS})
endfunction()
