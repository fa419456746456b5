lanescope_add_jobs()
