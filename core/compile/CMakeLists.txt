lanescope_library(compile SOURCES compilers.cpp opencl_folder.cpp
                  PUBLIC lanescope_trace PRIVATE lanescope_clsource lanescope_codeobject lanescope_content_hash)
