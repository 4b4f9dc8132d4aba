sinter_component(io)

# Only headers are needed, and they serve any target, so a cross build may take the host's.
find_path(SINTER_JSON_INCLUDE_DIR nlohmann/json.hpp NO_CMAKE_FIND_ROOT_PATH)
if(NOT SINTER_JSON_INCLUDE_DIR)
  message(FATAL_ERROR "sinter needs nlohmann/json.hpp (Debian: nlohmann-json3-dev)")
endif()
target_include_directories(sinter_io SYSTEM PRIVATE ${SINTER_JSON_INCLUDE_DIR})

find_path(SINTER_ZIP_INCLUDE_DIR zip.h)
if(SINTER_ZIP_INCLUDE_DIR)
  target_include_directories(sinter_io SYSTEM PRIVATE ${SINTER_ZIP_INCLUDE_DIR})
  set_property(SOURCE zip.cpp PROPERTY COMPILE_DEFINITIONS SINTER_HAS_LIBZIP)
  target_link_libraries(sinter_io PRIVATE ${CMAKE_DL_LIBS})
else()
  message(STATUS "sinter: no zip.h (Debian: libzip-dev), so .npz files will be refused")
endif()
