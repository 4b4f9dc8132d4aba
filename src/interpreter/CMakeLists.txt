sinter_component(interpreter)
add_subdirectory(loops)
