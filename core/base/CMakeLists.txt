lanescope_library(base SOURCES decimal.cpp files.cpp ordered_work.cpp temporary_folder.cpp text.cpp text_table.cpp
                               tool.cpp)
lanescope_library(content_hash SOURCES content_hash.cpp PRIVATE PkgConfig::XxHash)

if(fmt_VERSION MATCHES "^9\\.")
    target_sources(lanescope_base PRIVATE fmt_library.cpp)
    target_include_directories(lanescope_base SYSTEM PUBLIC
                               $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
    target_link_libraries(lanescope_base PUBLIC fmt::fmt-header-only)
endif()
