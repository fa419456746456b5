lanescope_recorder_part(cuda_data
    SOURCES allocations.cpp data.cpp dump.cpp graph_memory.cpp modules.cpp scanner.cpp stream_capture.cpp
    LIBRARIES lanescope_codeobject lanescope_cuda_headers)
