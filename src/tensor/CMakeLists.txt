sinter_component(tensor blas)
set_property(SOURCE blas/library.cpp PROPERTY COMPILE_DEFINITIONS
             SINTER_WITH_BLAS=$<BOOL:${SINTER_WITH_BLAS}>)
target_link_libraries(sinter_tensor PRIVATE ${CMAKE_DL_LIBS})
