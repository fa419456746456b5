if(LANESCOPE_CAPTURE_ONLY)
    return()
endif()

add_executable(lanescope-gui main.cpp)
target_link_libraries(lanescope-gui PRIVATE lanescope_collector lanescope_import lanescope_launcher lanescope_widgets_window)
target_compile_definitions(lanescope-gui PRIVATE "LANESCOPE_VERSION=\"${PROJECT_VERSION}\"")
