# The recorder links it too, so it needs no other library.
lanescope_library(numbers SOURCES element_type.cpp non_finite.cpp scalar.cpp)
set_source_files_properties(non_finite.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
