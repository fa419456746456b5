lanescope_library(arguments SOURCES arguments.cpp value_decoder.cpp
                  PUBLIC lanescope_trace PRIVATE lanescope_debuginfo lanescope_codeobject_unpack)
