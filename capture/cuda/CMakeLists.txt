# Only the toolkit's headers are used. The recorder finds the driver and CUPTI when the program runs.
set(toolkits ${CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda /opt/cuda)
find_path(LANESCOPE_CUDA_INCLUDE_DIR cuda_runtime_api.h HINTS ${toolkits} PATH_SUFFIXES include)
find_path(LANESCOPE_CUPTI_INCLUDE_DIR cupti.h HINTS ${toolkits} PATH_SUFFIXES include extras/CUPTI/include)
set(version 0)
if(LANESCOPE_CUDA_INCLUDE_DIR AND LANESCOPE_CUPTI_INCLUDE_DIR)
    file(STRINGS "${LANESCOPE_CUDA_INCLUDE_DIR}/cuda.h" definition REGEX "^#define CUDA_VERSION ")
    string(REGEX MATCH "[0-9]+" version "${definition}")
endif()
if(NOT version GREATER_EQUAL 12040)
    message(STATUS "CUDA programs will not be recorded: found no CUDA toolkit 12.4 or later with CUPTI")
    return()
endif()

set(includes "${LANESCOPE_CUDA_INCLUDE_DIR}" "${LANESCOPE_CUPTI_INCLUDE_DIR}")
add_library(lanescope_cuda_headers INTERFACE)
target_include_directories(lanescope_cuda_headers SYSTEM INTERFACE ${includes})

# CUPTI describes the functions that the runtime has dropped, but ships without a header that it includes for them.
file(CONFIGURE OUTPUT cudart_removed.h CONTENT "")
list(TRANSFORM includes PREPEND -I)
add_custom_command(OUTPUT toolkit.i
    COMMAND "${CMAKE_C_COMPILER}" -E -P -w -x c -I. ${includes} -MD -MF toolkit.d -MT toolkit.i -o toolkit.i
            "${CMAKE_CURRENT_SOURCE_DIR}/generator/toolkit.in"
    DEPENDS generator/toolkit.in DEPFILE toolkit.d VERBATIM)
lanescope_function_table(cuda
    SOURCES generator/declarations.cpp generator/functions.cpp generator/generator.cpp
    TABLE "${CMAKE_CURRENT_BINARY_DIR}/toolkit.i"
    OUTPUTS cuda_functions.h cuda_functions.cpp cuda_transfers.inc)

lanescope_recorder_part(cuda
    SOURCES activity.cpp buffers.cpp callbacks.cpp cupti_library.cpp devices.cpp driver.cpp graph_nodes.cpp graphs.cpp
            injection.cpp kernels.cpp launch_inference.cpp launches.cpp other_clients.cpp resources.cpp roles.cpp
            streams.cpp substitutes.cpp tickets.cpp timing.cpp transfers.cpp versions.cpp
            "${LANESCOPE_GENERATED}/cuda_functions.cpp"
    EXPORTS InitializeInjection cupti*
    LIBRARIES lanescope_cuda_headers lanescope_cuda_table)
lanescope_add_jobs()
