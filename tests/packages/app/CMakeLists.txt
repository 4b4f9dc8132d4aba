cmake_minimum_required(VERSION 3.22)
project(app CXX)

function(record_settings result)
  get_directory_property(options COMPILE_OPTIONS)
  set(${result} "${options} ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE} \
${CMAKE_CXX_STANDARD} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${BUILD_SHARED_LIBS}" PARENT_SCOPE)
endfunction()
record_settings(before)

if(FROM_FOLDER)
  add_subdirectory(${FROM_FOLDER} sinter EXCLUDE_FROM_ALL)
elseif(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(sinter GIT_REPOSITORY ${FROM_GIT} GIT_TAG ${GIT_COMMIT})
  FetchContent_MakeAvailable(sinter)
else()
  find_package(sinter 0.1 CONFIG REQUIRED)
endif()

record_settings(after)
get_target_property(options sinter::sinter INTERFACE_COMPILE_OPTIONS)
get_target_property(definitions sinter::sinter INTERFACE_COMPILE_DEFINITIONS)
if(options OR definitions OR NOT before STREQUAL after)
  message(FATAL_ERROR "sinter changed this project's settings: ${options} ${definitions} ${after}")
endif()

add_executable(app main.cpp)
target_link_libraries(app PRIVATE sinter::sinter)
