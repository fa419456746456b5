lanescope_test(answers SOURCES answers_test.cpp babel_test.cpp
    LIBRARIES lanescope_babel nlohmann_json::nlohmann_json
    DEPENDS lanescope lanescope-gui)
target_compile_definitions(test_answers PRIVATE "ROCM6_HIP_RUNTIME=\"${LANESCOPE_ROCM6_RUNTIME}\"")
