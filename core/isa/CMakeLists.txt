lanescope_library(isa SOURCES assembly_parser.cpp common_names.cpp decoder.cpp PUBLIC lanescope_base PRIVATE lanescope_llvm)
