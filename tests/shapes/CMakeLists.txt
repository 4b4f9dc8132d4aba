sinter_test(shapes sinter ${CMAKE_DL_LIBS})
