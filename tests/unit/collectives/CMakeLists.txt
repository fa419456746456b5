lanescope_test(collectives SOURCES faults_test.cpp study_test.cpp
               LIBRARIES lanescope_collectives lanescope_import lanescope_made_job)
