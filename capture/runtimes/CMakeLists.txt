lanescope_library(runtimes SOURCES hip_compiler.cpp module_runtime.cpp opencl_loader.cpp PUBLIC lanescope_base ${CMAKE_DL_LIBS})
