if(LANESCOPE_CAPTURE_ONLY)
    return()
endif()

lanescope_hip_program(recorder_api SOURCE programs/api.hip OPTIONS -g -Wno-deprecated-declarations)
lanescope_hip_program(recorder_control SOURCE programs/control.hip OPTIONS -Wno-deprecated-declarations)
lanescope_hip_program(recorder_graphs SOURCE programs/graphs.hip OPTIONS -g -Wno-deprecated-declarations)
lanescope_hip_program(recorder_guest SOURCE programs/guest.hip)
lanescope_hip_program(recorder_managed SOURCE programs/managed.hip OPTIONS -g)
lanescope_code_object(recorder_module SOURCE programs/module.hip)

set(programs "${PROJECT_BINARY_DIR}/tests/programs")
add_executable(recorder_late_loader programs/late_loader.cpp)
add_library(recorder_quirks_one_callback MODULE programs/quirks.cpp)
add_library(recorder_quirks_two_callbacks MODULE programs/quirks.cpp)
target_compile_definitions(recorder_quirks_one_callback PRIVATE ONE_CALLBACK)
add_library(recorder_arrays MODULE programs/arrays.cpp)
add_library(recorder_constructor MODULE programs/constructor.cpp)
set(helpers recorder_arrays recorder_constructor recorder_late_loader
            recorder_quirks_one_callback recorder_quirks_two_callbacks)
set_target_properties(${helpers} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${programs}" LIBRARY_OUTPUT_DIRECTORY "${programs}")

lanescope_test(recorder SOURCES api_test.cpp control_test.cpp graph_test.cpp guest_test.cpp recording.cpp
    LIBRARIES lanescope_replay lanescope_test_recording
    DEPENDS lanescope lanescope_emulator lanescope_recorder hip_recorder_api hip_recorder_control hip_recorder_graphs
            hip_recorder_guest hip_recorder_managed code_recorder_module markers_sdk_roctx ${helpers})
target_compile_definitions(test_recorder PRIVATE "SYSTEM_RUNTIME=\"${LANESCOPE_HIP_RUNTIME}\""
                           "ROCM6_RUNTIME=\"${LANESCOPE_ROCM6_RUNTIME}\"")
