cmake_minimum_required(VERSION 4.4)
project(kiln VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Compiles GPU kernels at run time, caches the code objects and launches them")

# clang is for the fuzzer.
set(oldest_GNU 16)
set(oldest_Clang 22)
if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "kiln needs GCC ${oldest_GNU} or clang ${oldest_Clang}, but ${CMAKE_C_COMPILER} is "
                      "${CMAKE_C_COMPILER_VERSION}. Set CC to another, and use a new build folder.")
endif()
if(NOT (CMAKE_AR AND CMAKE_LINKER AND CMAKE_OBJCOPY))
  message(FATAL_ERROR "kiln needs ar, ld and objcopy. Install binutils, and use a new build folder.")
endif()

option(KILN_TESTS "Build the tests and the benchmark, if Check is installed" ${PROJECT_IS_TOP_LEVEL})
option(KILN_STATIC_TOOL "Link the tool with static libraries, where there are any" ON)
option(KILN_WERROR "Make warnings errors" OFF)
option(KILN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KILN_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/package/kiln-functions.cmake)

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Wvla -Wformat-security -Wwrite-strings
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes;-Wno-missing-field-initializers>"
  "$<$<BOOL:${KILN_WERROR}>:-Werror>")
if(KILN_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
elseif(KILN_SANITIZE_THREADS)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HASHES REQUIRED IMPORTED_TARGET nettle libxxhash>=0.8)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.31)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(HIREDIS REQUIRED IMPORTED_TARGET hiredis>=0.14)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.13)
find_path(UTHASH_INCLUDE_DIR uthash.h REQUIRED)

function(kiln_sources_in out)
  list(TRANSFORM ARGN APPEND "/*.c")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# What the library and the worker share.
kiln_sources_in(sources src/base src/model)
add_library(kiln_common OBJECT ${sources})
target_include_directories(kiln_common PUBLIC include src)
target_include_directories(kiln_common SYSTEM PUBLIC "${UTHASH_INCLUDE_DIR}")
target_link_libraries(kiln_common PUBLIC PkgConfig::HASHES ${CMAKE_DL_LIBS})

kiln_sources_in(sources src/resolve src/store src/compile src/device src/api src/tune)
add_library(kiln_core OBJECT ${sources})
target_link_libraries(kiln_core PUBLIC kiln_common PkgConfig::SQLITE PkgConfig::YAML PkgConfig::HIREDIS
                                       Threads::Threads)
target_compile_options(kiln_core PRIVATE -fno-plt "--embed-dir=${PROJECT_SOURCE_DIR}")
target_compile_definitions(
  kiln_core PRIVATE KILN_VERSION="${PROJECT_VERSION}" KILN_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}"
                    KILN_LIBDIR="${CMAKE_INSTALL_LIBDIR}"
                    KILN_INSTALLED_WORKER="${CMAKE_INSTALL_FULL_LIBDIR}/kiln/kiln-worker")

add_library(kiln SHARED)
add_library(kiln::kiln ALIAS kiln)
target_link_libraries(kiln PRIVATE kiln_core kiln_common)
target_include_directories(kiln PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
# The threads of a handle that was never closed outlive a dlclose.
target_link_options(kiln PRIVATE "LINKER:-z,nodelete")
set_target_properties(kiln PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# One object, in which all but the public names are local, so that none clashes with a program's.
set(objects $<TARGET_OBJECTS:kiln_core> $<TARGET_OBJECTS:kiln_common>)
add_custom_command(
  OUTPUT kiln.o DEPENDS kiln_core kiln_common ${objects} COMMAND_EXPAND_LISTS VERBATIM
  COMMAND "${CMAKE_LINKER}" -r -o kiln.o ${objects}
  COMMAND "${CMAKE_OBJCOPY}" --localize-hidden kiln.o)
add_library(kiln_static STATIC "${CMAKE_CURRENT_BINARY_DIR}/kiln.o")
add_library(kiln::static ALIAS kiln_static)
set(needed_libraries ${SQLITE_LDFLAGS} ${YAML_LDFLAGS} ${HIREDIS_LDFLAGS} ${HASHES_LDFLAGS})
# Named here, the system's folders would hide a library that was taken from another.
foreach(folder IN LISTS CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
  list(REMOVE_ITEM needed_libraries "-L${folder}")
endforeach()
target_link_libraries(kiln_static INTERFACE ${needed_libraries})
target_include_directories(kiln_static INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
set_target_properties(kiln_static PROPERTIES OUTPUT_NAME kiln EXPORT_NAME static LINKER_LANGUAGE C)

# It exports its file hooks, for the compilers that it loads to call.
kiln_sources_in(sources src/worker)
add_executable(kiln-worker ${sources})
target_link_libraries(kiln-worker PRIVATE kiln_common)
set_target_properties(kiln-worker PROPERTIES ENABLE_EXPORTS ON EXPORT_NAME worker
                      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kiln")
add_executable(kiln::worker ALIAS kiln-worker)
add_dependencies(kiln kiln-worker)
add_dependencies(kiln_static kiln-worker)

# It loads the library at its first compile, so it links only what it uses of src/base.
kiln_sources_in(sources src/hiprtc)
add_library(kiln-hiprtc SHARED ${sources})
add_library(kiln::hiprtc ALIAS kiln-hiprtc)
add_library(kiln_base STATIC $<TARGET_OBJECTS:kiln_common>)
set(exports "${PROJECT_SOURCE_DIR}/src/hiprtc/exports.map")
target_include_directories(kiln-hiprtc PRIVATE include src)
target_compile_definitions(kiln-hiprtc PRIVATE KILN_LIBRARY="libkiln.so.${PROJECT_VERSION_MAJOR}")
target_link_libraries(kiln-hiprtc PRIVATE kiln_base)
target_link_options(kiln-hiprtc PRIVATE "LINKER:--version-script=${exports},-Bsymbolic-functions,-z,nodelete")
set_target_properties(kiln-hiprtc PROPERTIES EXPORT_NAME hiprtc LINK_DEPENDS "${exports}"
                      SOVERSION ${PROJECT_VERSION_MAJOR})
set_source_files_properties(src/hiprtc/lookup.c PROPERTIES COMPILE_OPTIONS
                            "-O2;-foptimize-sibling-calls;-fno-sanitize=all;-fno-lto")
add_dependencies(kiln-hiprtc kiln)

kiln_sources_in(sources tools/cli)
add_executable(kiln_cli ${sources})
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
target_compile_definitions(kiln_cli PRIVATE KILN_BIN_TO_LIB="${bin_to_lib}"
                                            KILN_DROP_IN="libkiln-hiprtc.so.${PROJECT_VERSION_MAJOR}")
target_include_directories(kiln_cli PRIVATE include ${JANSSON_INCLUDE_DIRS})
target_link_libraries(kiln_cli PRIVATE $<TARGET_FILE:kiln_static>)
# Loading these would take as long as the hit. Nettle stays shared, as its licence prefers.
# Only an archive beside the library that was found is sure to match the headers.
foreach(library IN LISTS SQLITE_LINK_LIBRARIES YAML_LINK_LIBRARIES HIREDIS_LINK_LIBRARIES
                         JANSSON_LINK_LIBRARIES HASHES_LINK_LIBRARIES)
  cmake_path(REPLACE_EXTENSION library LAST_ONLY .a OUTPUT_VARIABLE archive)
  if(KILN_STATIC_TOOL AND EXISTS "${archive}" AND library MATCHES "lib(sqlite3|yaml|hiredis|jansson|xxhash)[^/]*$")
    set(library "${archive}")
  endif()
  target_link_libraries(kiln_cli PRIVATE "${library}")
endforeach()
target_link_libraries(kiln_cli PRIVATE m)
add_dependencies(kiln_cli kiln_static kiln-hiprtc)
set_target_properties(kiln_cli PROPERTIES OUTPUT_NAME kiln EXPORT_NAME tool)
add_executable(kiln::tool ALIAS kiln_cli)

include(cmake/install.cmake)

if(KILN_TESTS)
  foreach(example IN ITEMS compile launch)
    add_executable(kiln-example-${example} examples/${example}.c)
    target_link_libraries(kiln-example-${example} PRIVATE kiln)
  endforeach()
  add_executable(kiln-example-consumer examples/consumer/main.c)
  target_link_libraries(kiln-example-consumer PRIVATE kiln)
  kiln_embed_sources(kiln-example-consumer NAME kernel_files BASE_DIR examples/consumer FILES kernels)
  enable_testing()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_subdirectory(tests)
endif()
