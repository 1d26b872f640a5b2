# find_package(cueig) gives cueig::cueig, the shared library, and cueig::static, the archive.
# Every path is relative to this file, so an installation can be moved.
if(TARGET cueig::cueig)
  return()
endif()

get_filename_component(_cueig_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(cueig::cueig SHARED IMPORTED)
add_library(cueig::static STATIC IMPORTED)
set_target_properties(cueig::cueig cueig::static PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${_cueig_prefix}/include")
set_target_properties(cueig::static PROPERTIES IMPORTED_LOCATION "${_cueig_prefix}/lib/libcueig.a")

if(WIN32)
  set_target_properties(cueig::cueig PROPERTIES
    IMPORTED_LOCATION "${_cueig_prefix}/bin/cueig.dll"
    IMPORTED_IMPLIB "${_cueig_prefix}/lib/libcueig.dll.a")
else()
  set_target_properties(cueig::cueig PROPERTIES IMPORTED_LOCATION "${_cueig_prefix}/lib/libcueig.so")
  set_target_properties(cueig::static PROPERTIES INTERFACE_LINK_LIBRARIES "dl;m;pthread")
endif()

unset(_cueig_prefix)
