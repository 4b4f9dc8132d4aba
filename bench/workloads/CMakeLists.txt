add_library(workloads STATIC workloads.cpp standard.cpp further.cpp)
sinter_compile_options(workloads)
target_include_directories(workloads PUBLIC ..)
target_link_libraries(workloads PUBLIC sinter::sinter)
