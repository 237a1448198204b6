include("${CMAKE_CURRENT_LIST_DIR}/kiln-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/kiln-functions.cmake")
