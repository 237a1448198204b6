add_executable(raw-hiprtc support/raw_peer.c support/raw_hiprtc.c)
add_executable(raw-comgr support/raw_peer.c support/raw_comgr.c)
add_executable(hiprtc-calls support/hiprtc_calls.c)
# They load compilers under other C libraries, and are not what is being tested.
foreach(program IN ITEMS raw-hiprtc raw-comgr hiprtc-calls)
  target_include_directories(${program} PRIVATE . ../src)
  target_compile_options(${program} PRIVATE -fno-sanitize=all)
  target_link_options(${program} PRIVATE -fno-sanitize=all)
endforeach()

add_library(test_basics OBJECT support/basics.c support/peer.c support/server.c support/vendor.c)
target_include_directories(test_basics PUBLIC . ../include)
target_compile_definitions(
  test_basics PUBLIC KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KILN_TOOL="$<TARGET_FILE:kiln_cli>"
                     KILN_RAW_HIPRTC="$<TARGET_FILE:raw-hiprtc>" KILN_RAW_COMGR="$<TARGET_FILE:raw-comgr>")

add_executable(kiln-bench-launch bench/launch.c)
target_link_libraries(kiln-bench-launch PRIVATE test_basics kiln)
add_executable(kiln-bench-tune bench/tune.c)
target_link_libraries(kiln-bench-tune PRIVATE test_basics kiln)
add_dependencies(kiln-bench-tune kiln_cli)
add_executable(kiln-bench bench/main.c bench/batches.c bench/drop_in.c bench/first.c bench/hit.c
                          bench/languages.c bench/miss.c bench/prewarm.c bench/shapes.c
                          bench/sharing.c bench/standard.c bench/wide.c)
target_link_libraries(kiln-bench PRIVATE test_basics kiln m)
add_executable(kiln-bench-hit bench/one_request.c)
target_link_libraries(kiln-bench-hit PRIVATE kiln)
add_executable(kiln-bench-loose bench/loose_reader.c)
target_link_libraries(kiln-bench-loose PRIVATE PkgConfig::HASHES)
add_executable(kiln-bench-pack bench/pack_reader.c)
target_link_libraries(kiln-bench-pack PRIVATE kiln)
target_compile_definitions(kiln-bench PRIVATE KILN_BENCH_LOOSE="$<TARGET_FILE:kiln-bench-loose>"
                                              KILN_BENCH_PACK="$<TARGET_FILE:kiln-bench-pack>"
                                              KILN_BENCH_HIT="$<TARGET_FILE:kiln-bench-hit>")
add_dependencies(kiln-bench raw-hiprtc raw-comgr kiln-bench-hit kiln_cli kiln-bench-loose kiln-bench-pack)

add_executable(kiln-bench-cache bench/cache.c)
target_link_libraries(kiln-bench-cache PRIVATE test_basics kiln_core kiln_common)
add_dependencies(kiln-bench-cache kiln_cli)
kiln_copy_worker(kiln-bench-cache)

add_library(fuzz_targets OBJECT fuzz/targets.c)
target_link_libraries(fuzz_targets PUBLIC kiln_core)
target_include_directories(fuzz_targets PUBLIC .)
# Only clang can link it; tools/fuzz does.
add_executable(kiln-fuzz EXCLUDE_FROM_ALL fuzz/driver.c)
target_link_libraries(kiln-fuzz PRIVATE fuzz_targets kiln_core kiln_common -fsanitize=fuzzer)

include(CheckLanguage)
check_language(CXX)
pkg_check_modules(CHECK IMPORTED_TARGET check)
if(NOT CHECK_FOUND OR NOT CMAKE_CXX_COMPILER)
  message(STATUS "The tests are left out: they need Check and a C++ compiler")
  unset(CMAKE_CXX_COMPILER CACHE) # so that the next run looks again
  return()
endif()

add_library(test_suite OBJECT support/suite.c)
target_link_libraries(test_suite PUBLIC test_basics PkgConfig::CHECK PkgConfig::SQLITE)
target_compile_definitions(
  test_suite
  PUBLIC KILN_C_COMPILER="${CMAKE_C_COMPILER}" KILN_CXX_COMPILER="${CMAKE_CXX_COMPILER}"
         KILN_CMAKE="${CMAKE_COMMAND}" KILN_BUILD_DIR="${PROJECT_BINARY_DIR}"
         KILN_LIBDIR="${CMAKE_INSTALL_LIBDIR}"
         KILN_SANITIZE_FLAG="$<IF:$<BOOL:${KILN_SANITIZE}>,-fsanitize=address$<COMMA>undefined,-fno-sanitize=all>")

add_library(test_units OBJECT support/units.c support/storing.c)
target_link_libraries(test_units PUBLIC test_suite kiln_core)
add_library(test_compiling OBJECT support/compiling.c support/launching.c)
target_link_libraries(test_compiling PUBLIC test_suite)
add_library(test_tool OBJECT support/tool.c)
target_link_libraries(test_tool PUBLIC test_suite PkgConfig::JANSSON)
add_library(test_calling OBJECT support/calling.c)
target_link_libraries(test_calling PUBLIC test_tool)
if(KILN_SANITIZE)
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libasan.so
                  OUTPUT_VARIABLE sanitizer OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
target_compile_definitions(test_calling PUBLIC KILN_HIPRTC_CALLS="$<TARGET_FILE:hiprtc-calls>"
                                               KILN_SANITIZER="${sanitizer}")
add_library(test_with_rocm OBJECT support/with_rocm.c)
target_link_libraries(test_with_rocm PUBLIC test_suite)

# Under the real runtime's name, in a folder of its own so that nothing finds it by chance.
add_library(stand_in SHARED stand_in/runtime.c stand_in/code_object.c)
set_target_properties(stand_in PROPERTIES OUTPUT_NAME amdhip64 SOVERSION 6
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/stand-in")
target_compile_definitions(test_suite PUBLIC KILN_STAND_IN="$<TARGET_FILE:stand_in>")

# Makes a program of each test_*.c in the folders.
function(kiln_add_tests label folders)
  list(TRANSFORM folders APPEND "/test_*.c")
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${folders})
  foreach(file IN LISTS files)
    string(REGEX REPLACE "/test_(.*)\\.c" "-\\1" name "${file}")
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE test_basics test_suite ${ARGN})
    add_dependencies(${name} raw-hiprtc hiprtc-calls kiln_cli stand_in)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

kiln_add_tests(unit "base;model;resolve;store;compile" test_units kiln_core kiln_common)
kiln_add_tests(unit fuzz fuzz_targets test_units kiln_core kiln_common)
kiln_add_tests(toolchain "worker;api" test_compiling test_with_rocm kiln)
kiln_add_tests(toolchain cli test_tool test_compiling test_with_rocm kiln)
kiln_add_tests(toolchain device test_tool test_compiling test_with_rocm kiln stand_in)
kiln_add_tests(toolchain hiprtc test_calling test_tool test_compiling test_with_rocm kiln)
kiln_add_tests(docs docs test_tool test_compiling test_with_rocm kiln)
kiln_add_tests(gpu gpu test_compiling kiln m)
target_sources(gpu-device PRIVATE support/on_device.c)
target_sources(gpu-tuned PRIVATE support/on_device.c)
