if(SINTER_WITH_BLAS)
  sinter_test(blas sinter_internal ${CMAKE_DL_LIBS})

  add_library(blas_mock SHARED mock.cpp)
  sinter_compile_options(blas_mock)
  # It is loaded beside a C library of its own, where no sanitizer's runtime can follow it.
  target_compile_options(blas_mock PRIVATE -fno-sanitize=all)
  target_link_options(blas_mock PRIVATE -fno-sanitize=all)
  set_target_properties(blas_mock PROPERTIES OUTPUT_NAME openblas SOVERSION 0
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock)

  string(COMPARE NOTEQUAL "${SINTER_SANITIZE}" "" sanitized)
  add_dependencies(test_blas blas_mock)
  target_compile_definitions(test_blas PRIVATE SINTER_MOCK_FOLDER="$<TARGET_FILE_DIR:blas_mock>"
                             SINTER_SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}"
                             SINTER_SANITIZED=${sanitized})
endif()
