lanescope_library(arguments
    SOURCES arguments.cpp cuda_layout.cpp image_text.cpp layout.cpp opencl_layout.cpp opencl_objects.cpp
            opencl_signatures.cpp opencl_types.cpp value_decoder.cpp
    PUBLIC lanescope_trace PRIVATE lanescope_clsource lanescope_debuginfo lanescope_codeobject_unpack
                                   lanescope_numbers)
