lanescope_library(test_support SOURCES process.cpp scratch_folder.cpp paths.cpp PUBLIC lanescope_base)
set_source_files_properties(paths.cpp PROPERTIES COMPILE_DEFINITIONS "LANESCOPE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

lanescope_library(test_recording SOURCES recording.cpp PUBLIC lanescope_arguments lanescope_lsc lanescope_test_support)
lanescope_library(made_job SOURCES made_job.cpp PUBLIC lanescope_lsc)
lanescope_library(ssh_server SOURCES ssh_server.cpp PUBLIC lanescope_test_support)
