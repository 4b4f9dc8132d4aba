# Finds oneTBB and LLVM, and refuses those that cannot serve before anything is compiled.

set(SINTER_OLDEST_TBB 2021.1)
set(SINTER_OLDEST_LLVM 18)
set(SINTER_NEWEST_LLVM 22)
set(SINTER_LLVM_LIBRARIES LLVMOrcJIT LLVMX86CodeGen LLVMAArch64CodeGen)

macro(sinter_find_tbb)
  find_package(TBB ${SINTER_OLDEST_TBB} CONFIG QUIET)
  if(NOT TBB_FOUND AND TBB_CONSIDERED_VERSIONS)
    list(GET TBB_CONSIDERED_VERSIONS 0 version)
    list(GET TBB_CONSIDERED_CONFIGS 0 config)
    message(FATAL_ERROR "sinter needs oneTBB ${SINTER_OLDEST_TBB} or later, and found TBB "
            "${version} in ${config}.\nInstall a newer one (Debian and Ubuntu: libtbb-dev; "
            "conda-forge: tbb-devel), or build without it: -DCMAKE_DISABLE_FIND_PACKAGE_TBB=ON")
  endif()
endmacro()

function(sinter_refuse_llvm reason)
  # The next run must look again, since by then another one may be installed.
  unset(LLVM_DIR CACHE)
  message(FATAL_ERROR "sinter's JIT needs LLVM ${SINTER_OLDEST_LLVM} to ${SINTER_NEWEST_LLVM}, "
          "and ${reason}. Do one of these:\n"
          " - on Debian or Ubuntu, install llvm-19-dev libzstd-dev zlib1g-dev\n"
          " - from conda-forge, install llvmdev zstd zlib\n"
          " - name another LLVM with -DLLVM_DIR=PREFIX/lib/cmake/llvm\n"
          " - build without the JIT, with -DSINTER_WITH_JIT=OFF")
endfunction()

# Sets LLVM_DIR to the first LLVM of a version that we take, unless it is set already.
function(sinter_choose_llvm)
  set(places "")
  foreach(major RANGE ${SINTER_OLDEST_LLVM} ${SINTER_NEWEST_LLVM})
    list(PREPEND places /usr/lib/llvm-${major} /usr/lib64/llvm${major})
  endforeach()
  if(LLVM_DIR)
    set(places ${LLVM_DIR} NO_DEFAULT_PATH)
  endif()
  # LLVM's package answers to its exact version alone, and cannot be unloaded. Asking for a version
  # that does not exist lists them all, in the order of the search, and loads none.
  find_package(LLVM 0.0 EXACT CONFIG QUIET PATHS ${places})
  set(found "")
  foreach(config version IN ZIP_LISTS LLVM_CONSIDERED_CONFIGS LLVM_CONSIDERED_VERSIONS)
    string(REGEX MATCH "^[0-9]+" major "${version}")
    if(major GREATER_EQUAL SINTER_OLDEST_LLVM AND major LESS_EQUAL SINTER_NEWEST_LLVM)
      cmake_path(GET config PARENT_PATH folder)
      set(LLVM_DIR ${folder} CACHE PATH "The folder of LLVMConfig.cmake" FORCE)
      return()
    endif()
    list(APPEND found ${version})
  endforeach()
  list(REMOVE_DUPLICATES found)
  list(JOIN found ", " found)
  if(found)
    sinter_refuse_llvm("found only ${found}")
  endif()
  sinter_refuse_llvm("found none")
endfunction()

# LLVM's package loads even where the libraries that it links to are missing.
function(sinter_check_llvm)
  set(needed ${SINTER_LLVM_LIBRARIES})
  if(TARGET LLVMSupport)
    get_target_property(linked LLVMSupport INTERFACE_LINK_LIBRARIES)
    list(FILTER linked INCLUDE REGEX "^[A-Za-z0-9_]+::")
    list(APPEND needed ${linked})
  endif()
  set(missing "")
  foreach(library ${needed})
    if(NOT TARGET ${library})
      list(APPEND missing ${library})
    endif()
  endforeach()
  if(missing)
    list(JOIN missing ", " missing)
    sinter_refuse_llvm("the one in ${LLVM_DIR} lacks ${missing}")
  endif()
endfunction()

macro(sinter_find_llvm)
  sinter_choose_llvm()
  find_package(LLVM CONFIG QUIET)
  sinter_check_llvm()
  message(STATUS "sinter: the JIT uses LLVM ${LLVM_PACKAGE_VERSION} in ${LLVM_DIR}")
endmacro()
