lanescope_library(runtimes SOURCES module_runtime.cpp opencl_loader.cpp PUBLIC lanescope_base ${CMAKE_DL_LIBS})
