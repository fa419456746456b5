lanescope_test(real_captures SOURCES real_captures_test.cpp real_jobs_test.cpp
               LIBRARIES lanescope_debuginfo lanescope_test_recording nlohmann_json::nlohmann_json DEPENDS lanescope)
