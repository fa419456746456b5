lanescope_library(collectives
    SOURCES absences.cpp api_call.cpp call_reader.cpp clock_fit.cpp clocks.cpp communicator_matcher.cpp deadlock.cpp
            disagreements.cpp faults.cpp graph_expander.cpp grids.cpp job.cpp job_reader.cpp
            last_words.cpp late_causes.cpp log_entry.cpp log_text.cpp membership.cpp operation_matcher.cpp
            overlap.cpp process_tracks.cpp pytorch_records.cpp replay_plan.cpp sequencer.cpp study.cpp traffic.cpp wording.cpp
    PUBLIC lanescope_trace PRIVATE lanescope_exchange lanescope_names lanescope_performance)
