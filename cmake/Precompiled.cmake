# A third of the time to compile our files goes to the standard library's and GoogleTest's headers. A
# build with tests parses them once. `./dev lint` does not, and so finds any missing #include.

set(SINTER_STANDARD_HEADERS algorithm array atomic chrono cmath functional map memory mutex optional
    ranges set span sstream string unordered_map variant vector)

# sinter_header_set(TARGET HEADER...) makes a target that only precompiles those and the headers
# above. Give it the flags of the targets that will use it.
function(sinter_header_set target)
  set(source ${PROJECT_BINARY_DIR}/nothing.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${source})
  set(headers ${SINTER_STANDARD_HEADERS} ${ARGN})
  list(TRANSFORM headers REPLACE .+ <\\0>)
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()
