lanescope_library(expression SOURCES arithmetic.cpp evaluator.cpp examiner.cpp formatter.cpp parser.cpp value.cpp
                  PUBLIC lanescope_base PRIVATE lanescope_debuginfo lanescope_numbers)
