lanescope_library(base SOURCES files.cpp text.cpp text_table.cpp PUBLIC fmt::fmt)
