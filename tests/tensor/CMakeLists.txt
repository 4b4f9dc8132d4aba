sinter_test(tensor sinter)
add_subdirectory(work)
