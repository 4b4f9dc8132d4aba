sinter_test(tensor sinter)
