lanescope_test(numbers SOURCES numbers_test.cpp LIBRARIES lanescope_numbers)
