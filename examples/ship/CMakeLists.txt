sinter_example(ship ship.cpp)

if(CMAKE_CROSSCOMPILING OR NOT (SINTER_COMMAND OR (SINTER_WITH_JIT AND TARGET sinter::cli)))
  return()
endif()

# Recording as part of the build keeps the bundle in step with the program.
set(recording ${CMAKE_CURRENT_BINARY_DIR}/ship.kernels)
add_custom_command(OUTPUT ${recording} DEPENDS example_ship VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E rm -f ${recording}
                   COMMAND ${CMAKE_COMMAND} -E env SINTER_RECORD=${recording}
                           SINTER_BACKEND=interpreter $<TARGET_FILE:example_ship>)

sinter_example(ship_bundled ship.cpp)
sinter_add_bundle(example_ship_bundled RECORDING ${recording})

add_test(NAME example_ship
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same_bits.sh $<TARGET_FILE:example_ship>
                 $<TARGET_FILE:example_ship_bundled>)
