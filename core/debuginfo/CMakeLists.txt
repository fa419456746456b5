lanescope_library(names SOURCES itanium_tree.cpp names.cpp PRIVATE lanescope_llvm)
lanescope_library(debuginfo
                  SOURCES cubin_parameters.cpp debug_info.cpp dwarf_checks.cpp dwarf_reader.cpp dwarf_types.cpp
                          dwarf_variables.cpp known_types.cpp location_parser.cpp mangled_types.cpp
                  PUBLIC lanescope_codeobject lanescope_names PRIVATE lanescope_llvm)
