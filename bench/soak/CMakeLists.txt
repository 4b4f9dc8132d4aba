add_executable(soak soak.cpp)
sinter_compile_options(soak)
target_link_libraries(soak PRIVATE sinter::sinter)
