# What the compiler says about users' code. Sanitizers have nothing to add to that.
if(SINTER_SANITIZE)
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(Eigen3 CONFIG REQUIRED)
get_target_property(eigen_folders Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
list(GET eigen_folders 0 eigen_folder)
set(compiler ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include)

add_test(NAME samples COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/samples.py
                              ${compiler} -isystem ${eigen_folder})
add_test(NAME misuse COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/misuse.py ${compiler})
add_test(NAME layers COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/layers.py)
if(SINTER_SHARED)
  add_test(NAME reference_is_whole
           COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tools/api_reference.py
                   --check $<TARGET_FILE:sinter> ${CMAKE_CXX_COMPILER})
endif()
add_test(NAME strict_warnings
         COMMAND ${compiler} -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                 -Wsign-conversion -Wold-style-cast -Wundef -Wnon-virtual-dtor -Wdouble-promotion
                 ${PROJECT_SOURCE_DIR}/tests/packages/app/main.cpp)
