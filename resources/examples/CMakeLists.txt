# The source is named by a relative path and lies beside the program, where a recording finds it in any installation.
set(folder "${PROJECT_BINARY_DIR}/share/lanescope/examples")
configure_file(collatz.hip "${folder}/collatz.hip" COPYONLY)
lanescope_hip_program(collatz SOURCE collatz.hip FOLDER "${folder}"
    OPTIONS -O1 -g -fdebug-compilation-dir=. "-ffile-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}/=")
