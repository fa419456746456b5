# Builds everything with -fsanitize=${LANESCOPE_SANITIZE}. The first report ends the process.

string(REPLACE "-O2" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(-fsanitize=${LANESCOPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
# LLVM has no run-time type information.
add_compile_options(-fno-sanitize=vptr)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${LANESCOPE_SANITIZE})
