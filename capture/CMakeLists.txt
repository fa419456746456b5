# The other folders add parts to the recorder, so it comes first.
add_subdirectory(recorder)
lanescope_add_jobs(EXCEPT recorder)
