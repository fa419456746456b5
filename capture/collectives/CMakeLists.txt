lanescope_library(collective_replay SOURCES collective_replay.cpp library.cpp rank_device.cpp rendezvous.cpp
    PUBLIC lanescope_collectives PRIVATE lanescope_runtimes Threads::Threads)
