lanescope_library(exchange
    SOURCES atp_layout.cpp csv_layout.cpp excerpt.cpp fields.cpp json_cursor.cpp json_text.cpp manifest.cpp record.cpp
            trace_copy.cpp
    PUBLIC lanescope_lsc PRIVATE nlohmann_json::nlohmann_json)
