lanescope_library(test_support SOURCES process.cpp scratch_folder.cpp paths.cpp PUBLIC lanescope_base)
set_source_files_properties(paths.cpp PROPERTIES COMPILE_DEFINITIONS
    "LANESCOPE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";LANESCOPE_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
