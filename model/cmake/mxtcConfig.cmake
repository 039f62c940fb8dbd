# find_package(mxtc) gives mxtc::systemc, the TLM core, and mxtc::capi, the C ABI. With
# COMPONENTS capi it gives just the latter, which needs no other package.
include(${CMAKE_CURRENT_LIST_DIR}/capi.cmake)
if(NOT mxtc_FIND_COMPONENTS STREQUAL "capi")
  include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)
endif()
