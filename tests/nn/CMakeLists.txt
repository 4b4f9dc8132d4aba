sinter_test(nn sinter)
