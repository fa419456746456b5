lanescope_library(isa SOURCES assembly_parser.cpp decoder.cpp PUBLIC lanescope_base PRIVATE lanescope_llvm)
