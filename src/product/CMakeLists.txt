sinter_component(product blas)
set_property(SOURCE blas/library.cpp PROPERTY COMPILE_DEFINITIONS
             SINTER_WITH_BLAS=$<BOOL:${SINTER_WITH_BLAS}>)
