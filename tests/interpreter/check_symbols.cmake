# Fails if OBJECTS define a function that the linker could use for code of another level than LEVEL.
execute_process(COMMAND ${NM} --defined-only --extern-only ${OBJECTS} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] _Z[^\n]+" functions "${symbols}")
if(NOT functions)
  message(FATAL_ERROR "no functions in ${OBJECTS}")
endif()
list(FILTER functions EXCLUDE REGEX ${LEVEL})
if(functions)
  message(FATAL_ERROR "compiled for ${LEVEL}, but shared with other levels: ${functions}")
endif()
