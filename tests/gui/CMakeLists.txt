lanescope_hip_program(halves SOURCE halves.hip OPTIONS -O0 -g)
lanescope_test(gui OWN_MAIN
    SOURCES capture_test.cpp settings_test.cpp trace_views_test.cpp window_test.cpp
    LIBRARIES lanescope_widgets_window Qt6::Test
    DEPENDS hip_halves lanescope lanescope-gui)
