# An installation has the same shape as the build tree, and can be moved.

install(TARGETS lanescope RUNTIME DESTINATION bin)
install(TARGETS lanescope_recorder LIBRARY DESTINATION lib/lanescope)
install(TARGETS lanescope_emulator LIBRARY DESTINATION lib/lanescope/emulator)
if(NOT LANESCOPE_CAPTURE_ONLY)
    install(TARGETS lanescope-gui RUNTIME DESTINATION bin)
    install(TARGETS hip_collatz RUNTIME DESTINATION share/lanescope/examples)
endif()
