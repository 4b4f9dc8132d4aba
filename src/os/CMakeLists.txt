sinter_component(os)
target_link_libraries(sinter_os PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
