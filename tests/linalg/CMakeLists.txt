sinter_test(linalg sinter)
