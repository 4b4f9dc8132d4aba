# `cpack` in the build folder makes one .deb with the library, the plugin, headers and the command.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sinter project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ${SINTER_SHARED})
# These two are loaded on first use, so dpkg-shlibdeps does not see them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libzip5 | libzip4, libopenblas0")
if(TBB_FOUND AND NOT SINTER_SHARED)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libtbb-dev)
endif()
include(CPack)
