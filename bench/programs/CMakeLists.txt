file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(programs ${sources})
sinter_compile_options(programs)
target_link_libraries(programs PRIVATE sinter::sinter)
