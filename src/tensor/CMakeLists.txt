sinter_component(tensor)
file(GLOB blas_sources CONFIGURE_DEPENDS blas/*.cpp)
target_sources(sinter_tensor PRIVATE ${blas_sources})
set_property(SOURCE blas/library.cpp PROPERTY COMPILE_DEFINITIONS
             SINTER_WITH_BLAS=$<BOOL:${SINTER_WITH_BLAS}>)
target_link_libraries(sinter_tensor PRIVATE ${CMAKE_DL_LIBS})
