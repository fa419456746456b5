lanescope_hip_program(collatz SOURCE collatz.hip FOLDER "${PROJECT_BINARY_DIR}/share/lanescope/examples" OPTIONS -O1 -g)
