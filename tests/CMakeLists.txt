include(GoogleTest)
lanescope_add_jobs()
