sinter_test(interpreter sinter_test_support)

foreach(level x86_v3 x86_v4)
  if(TARGET sinter_loops_${level})
    add_test(NAME interpreter_keeps_${level}_to_itself
             COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLEVEL=${level}
                     "-DOBJECTS=$<TARGET_OBJECTS:sinter_loops_${level}>"
                     -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
  endif()
endforeach()
