sinter_test(fuse sinter_test_support)
