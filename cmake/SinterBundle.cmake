# sinter_add_bundle(TARGET RECORDING file... [CPUS cpu...])
# sinter_add_bundle(TARGET BUNDLE file)
#
# Builds a bundle into TARGET, which loads it before main. The first form compiles the recordings
# when TARGET is built, by default for the building machine's CPU; the second takes a finished
# bundle and so needs no LLVM.
#
# SINTER_COMMAND names a `sinter` command to use in place of this build's or package's own. A cross
# build needs that, and so does the first form in a build without the JIT.
function(sinter_add_bundle target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" BUNDLE "RECORDING;CPUS")
  if(NOT TARGET ${target} OR arg_UNPARSED_ARGUMENTS OR NOT (arg_RECORDING OR arg_BUNDLE)
     OR (arg_BUNDLE AND (arg_RECORDING OR arg_CPUS)))
    message(FATAL_ERROR "usage: sinter_add_bundle(TARGET RECORDING file... [CPUS cpu...]) or "
                        "sinter_add_bundle(TARGET BUNDLE file), once TARGET exists")
  endif()
  _sinter_find_command(command "${arg_RECORDING}")

  # A target may have several bundles.
  string(MD5 hash "${CMAKE_CURRENT_SOURCE_DIR};${ARGN}")
  string(SUBSTRING ${hash} 0 8 hash)
  string(MAKE_C_IDENTIFIER sinter_bundle_${target}_${hash} name)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)

  if(arg_BUNDLE)
    get_filename_component(bundle "${arg_BUNDLE}" ABSOLUTE)
  else()
    set(bundle ${CMAKE_CURRENT_BINARY_DIR}/${name}.bundle)
    _sinter_compile_bundle("${command}" "${bundle}" "${arg_RECORDING}" "${arg_CPUS}")
  endif()
  add_custom_command(OUTPUT ${source} DEPENDS ${bundle} ${command} VERBATIM
                     COMMAND ${command} embed ${bundle} -o ${source} --function ${name})

  # Through a target of its own, the rules also reach a TARGET from another directory.
  add_custom_target(${name} DEPENDS ${source})
  add_dependencies(${target} ${name})
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)

  # The linker takes from an archive only what something asks for.
  get_target_property(type ${target} TYPE)
  if(type STREQUAL STATIC_LIBRARY)
    target_link_options(${target} INTERFACE LINKER:--undefined=${name})
  endif()
endfunction()

function(_sinter_find_command result compiles)
  if(SINTER_COMMAND)
    set(${result} ${SINTER_COMMAND} PARENT_SCOPE)
    return()
  endif()
  if(NOT TARGET sinter::cli)
    set(problem "this sinter was built without the `sinter` command, which needs CLI11")
  elseif(CMAKE_CROSSCOMPILING)
    set(problem "a cross build cannot run its own `sinter` command")
  else()
    get_target_property(has_jit sinter::cli SINTER_WITH_JIT)
    if(compiles AND NOT has_jit)
      set(problem "this sinter was built with SINTER_WITH_JIT=OFF and cannot compile a recording")
    endif()
  endif()
  if(DEFINED problem)
    message(FATAL_ERROR "sinter_add_bundle: ${problem}; set SINTER_COMMAND to the `sinter` "
                        "command of a full build of the same release")
  endif()
  set(${result} sinter::cli PARENT_SCOPE)
endfunction()

function(_sinter_compile_bundle command bundle recordings cpus)
  set(inputs "")
  foreach(recording ${recordings})
    get_filename_component(recording "${recording}" ABSOLUTE)
    list(APPEND inputs "${recording}")
  endforeach()
  if(CMAKE_CROSSCOMPILING AND NOT cpus)
    message(FATAL_ERROR "sinter_add_bundle: a cross build must name its CPUS")
  endif()
  list(TRANSFORM cpus PREPEND --cpu=)
  set(tools ${command})
  if(TARGET sinter_jit)
    list(APPEND tools sinter_jit)
  endif()
  add_custom_command(OUTPUT ${bundle} DEPENDS ${inputs} ${tools} VERBATIM
                     COMMAND ${command} bundle ${inputs} ${cpus} -o ${bundle} --quiet)
endfunction()
