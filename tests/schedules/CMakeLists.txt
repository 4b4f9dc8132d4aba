find_package(CLI11 REQUIRED)

# The library again, with src/graph compiled against stand_in/graph/sync/atomic.hpp.
get_property(components GLOBAL PROPERTY SINTER_COMPONENTS)
list(REMOVE_ITEM components sinter_graph)
get_target_property(graph_sources sinter_graph SOURCES)
add_library(sinter_schedules STATIC EXCLUDE_FROM_ALL ${graph_sources} model.cpp scheduler.cpp
            statements.cpp tester.cpp)
sinter_compile_options(sinter_schedules)
target_include_directories(sinter_schedules PUBLIC stand_in ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(sinter_schedules PUBLIC ${components})

sinter_test(schedules sinter_schedules)

add_executable(schedules EXCLUDE_FROM_ALL main.cpp)
sinter_compile_options(schedules)
target_link_libraries(schedules PRIVATE sinter_schedules CLI11::CLI11)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(TARGET sinter_jit)
  add_dependencies(sinter_schedules sinter_jit)
endif()
