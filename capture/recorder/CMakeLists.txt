# The one library that goes into the program. Its parts add themselves with lanescope_recorder_part.
add_library(lanescope_recorder MODULE)
set(exports "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
file(GENERATE OUTPUT "${exports}"
     CONTENT "{ global: $<TARGET_PROPERTY:lanescope_recorder,EXPORTED_SYMBOLS>; local: *; };\n")
set_target_properties(lanescope_recorder PROPERTIES OUTPUT_NAME lanescope-recorder LINK_DEPENDS "${exports}")
# A guest must not choose the C++ library for its host, nor bind lazily in the middle of a timed call. Where a
# runtime loads it, it must outlive that runtime's dlclose, as threads and forks still call into it.
target_link_options(lanescope_recorder PRIVATE "LINKER:--version-script=${exports}" LINKER:-Bsymbolic,-z,now,-z,nodelete)
lanescope_stand_alone(lanescope_recorder)
