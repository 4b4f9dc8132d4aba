sinter_test(scan sinter_test_support)
