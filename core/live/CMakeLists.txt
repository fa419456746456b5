lanescope_library(live
    SOURCES cuda_dialect.cpp debugger_process.cpp dialect.cpp live_session.cpp mi_record.cpp mi_values.cpp rocgdb_dialect.cpp
    PUBLIC lanescope_lane_model)
