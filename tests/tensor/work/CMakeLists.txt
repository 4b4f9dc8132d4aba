# A program of its own, since counting work needs the library's insides.
sinter_test(tensor_work sinter_test_support)
