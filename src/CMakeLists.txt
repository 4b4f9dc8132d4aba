# Each folder depends only on folders that come before it.
foreach(folder support kernel math interpreter cache runtime rules ops plan graph tensor io)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
get_property(components GLOBAL PROPERTY SINTER_COMPONENTS)

add_library(sinter SHARED)
add_library(sinter::sinter ALIAS sinter)
target_link_libraries(sinter PRIVATE ${components})
target_link_options(sinter PRIVATE -Wl,-Bsymbolic-functions)
target_compile_features(sinter PUBLIC cxx_std_20)
target_include_directories(sinter PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# The same objects with their internals in reach, for tests and tools.
add_library(sinter_internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(sinter_internal PUBLIC ${components})
