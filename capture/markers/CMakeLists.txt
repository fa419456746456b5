lanescope_recorder_part(markers SOURCES domains.cpp nvtx.cpp ranges.cpp roctx.cpp wide_text.cpp
                        EXPORTS InitializeInjectionNvtx2 InitializeInjectionNvtxExtension roctx*)
