foreach(part style:css script:js)
    string(REPLACE ":" ";" part "${part}")
    list(POP_FRONT part name)
    set(file "${PROJECT_SOURCE_DIR}/resources/report/report.${part}")
    file(READ "${file}" ${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
endforeach()
configure_file(page_parts.cpp.in page_parts.cpp @ONLY)

# Setting out a few thousand rows gains nothing from more optimisation, which takes long.
add_compile_options($<$<CONFIG:Release>:-O1>)
lanescope_library(report
    SOURCES cells.cpp changes.cpp collective_words.cpp collectives.cpp details.cpp document.cpp findings.cpp html.cpp
            report.cpp svg.cpp terminal.cpp timeline.cpp "${CMAKE_CURRENT_BINARY_DIR}/page_parts.cpp"
    PUBLIC lanescope_collectives lanescope_performance PRIVATE lanescope_exchange lanescope_names)
