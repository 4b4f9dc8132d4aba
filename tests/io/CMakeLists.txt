find_package(Eigen3 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)

sinter_test(io sinter Eigen3::Eigen fmt::fmt)
target_compile_definitions(test_io PRIVATE SINTER_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures/")

add_executable(resave EXCLUDE_FROM_ALL resave.cpp)
sinter_compile_options(resave)
target_link_libraries(resave PRIVATE sinter)
