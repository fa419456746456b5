# Small enough for a recorder: it needs only the C++ library at run time.
lanescope_library(clsource SOURCES build_options.cpp constant_expression.cpp macros.cpp preprocessor.cpp tokens.cpp)
