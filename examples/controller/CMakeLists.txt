if(CMAKE_CROSSCOMPILING OR NOT (SINTER_COMMAND OR (SINTER_WITH_JIT AND TARGET sinter::cli)))
  return()
endif()
set(command sinter::cli)
if(SINTER_COMMAND)
  set(command ${SINTER_COMMAND})
endif()

# A controller's sizes never change, so its bundle needs no kernels for others.
sinter_example(controller_unbundled controller.cpp)
set(recording ${CMAKE_CURRENT_BINARY_DIR}/controller.kernels)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/controller.bundle)
add_custom_command(OUTPUT ${bundle} VERBATIM
                   DEPENDS example_controller_unbundled ${command} $<TARGET_NAME_IF_EXISTS:sinter_jit>
                   COMMAND ${CMAKE_COMMAND} -E rm -f ${recording}
                   COMMAND ${CMAKE_COMMAND} -E env SINTER_RECORD=${recording}
                           $<TARGET_FILE:example_controller_unbundled> --one-cycle
                   COMMAND ${command} bundle ${recording} --recorded-sizes --quiet -o ${bundle})

sinter_example(controller controller.cpp)
sinter_add_bundle(example_controller BUNDLE ${bundle})
add_test(NAME example_controller COMMAND example_controller)
