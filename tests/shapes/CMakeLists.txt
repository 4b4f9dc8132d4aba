sinter_test(shapes sinter)
