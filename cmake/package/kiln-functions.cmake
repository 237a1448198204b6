# For the builds of kiln's users. docs/building.md describes these.
cmake_policy(VERSION 4.4)

macro(_kiln_require function)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${function} does not take ${arg_UNPARSED_ARGUMENTS}")
  endif()
  foreach(keyword IN ITEMS ${ARGN})
    if(NOT DEFINED arg_${keyword})
      message(FATAL_ERROR "${function} needs ${keyword}")
    endif()
  endforeach()
endmacro()

function(_kiln_names_below base paths out)
  set(names "")
  foreach(path IN LISTS paths)
    cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${base}" NORMALIZE)
    cmake_path(IS_PREFIX base "${path}" NORMALIZE inside)
    if(NOT inside)
      message(FATAL_ERROR "kiln_embed_sources: ${path} is outside BASE_DIR, ${base}")
    elseif(IS_DIRECTORY "${path}")
      file(GLOB_RECURSE found FOLLOW_SYMLINKS CONFIGURE_DEPENDS RELATIVE "${base}" "${path}/*")
      # What editors and git leave about.
      list(FILTER found EXCLUDE REGEX "(^|/)(\\.[^/]*$|\\.git/)")
    else()
      get_source_file_property(generated "${path}" GENERATED)
      if(NOT generated AND NOT EXISTS "${path}")
        message(FATAL_ERROR "kiln_embed_sources: ${path} does not exist")
      endif()
      file(RELATIVE_PATH found "${base}" "${path}")
    endif()
    list(APPEND names ${found})
  endforeach()
  list(REMOVE_DUPLICATES names)
  set(${out} "${names}" PARENT_SCOPE)
endfunction()

# kiln_embed_sources(TARGET NAME symbol FILES file-or-folder... [BASE_DIR folder])
function(kiln_embed_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;BASE_DIR" FILES)
  _kiln_require(kiln_embed_sources NAME FILES)
  if(NOT arg_NAME MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "kiln_embed_sources: NAME must be a C identifier, not ${arg_NAME}")
  endif()
  get_filename_component(base "${arg_BASE_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  _kiln_names_below("${base}" "${arg_FILES}" names)
  if(NOT names)
    message(FATAL_ERROR "kiln_embed_sources: there is no file in ${arg_FILES}")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/kiln-embedded/${target}")
  set(source "${folder}/${arg_NAME}.cpp")
  if(CMAKE_C_COMPILER_LOADED)
    set(source "${folder}/${arg_NAME}.c")
  endif()
  file(CONFIGURE OUTPUT "${folder}/${arg_NAME}.names" CONTENT "@names@" @ONLY)
  file(CONFIGURE OUTPUT "${folder}/${arg_NAME}.h" @ONLY CONTENT [[
#pragma once
#include <kiln/kiln.h>
#ifdef __cplusplus
extern "C"
#else
extern
#endif
const kiln_header @arg_NAME@[];
]])
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kiln-write-sources.cmake")
  list(TRANSFORM names PREPEND "${base}/")
  add_custom_command(
    OUTPUT "${source}" DEPENDS ${names} "${folder}/${arg_NAME}.names" "${script}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DBASE=${base}" "-DNAME=${arg_NAME}" "-DFOLDER=${folder}"
            "-DOUTPUT=${source}" -P "${script}")
  target_sources(${target} PRIVATE "${source}")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()

function(_kiln_download_pack url sha256 output)
  if(EXISTS "${output}")
    file(SHA256 "${output}" found)
  endif()
  string(TOLOWER "${sha256}" sha256)
  if("${found}" STREQUAL "${sha256}")
    return()
  endif()
  file(DOWNLOAD "${url}" "${output}.partial" STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 60)
  file(SHA256 "${output}.partial" found)
  list(POP_FRONT status failed)
  if(failed OR NOT found STREQUAL sha256)
    file(REMOVE "${output}.partial" "${output}")
    if(NOT failed)
      set(status "its SHA-256 is ${found}, not ${sha256}")
    endif()
    message(FATAL_ERROR "kiln_add_pack: cannot use ${url}: ${status}")
  endif()
  file(RENAME "${output}.partial" "${output}")
endfunction()

# kiln_add_pack(NAME OUTPUT file MANIFEST file [TARGETS id...] [ROCM prefix] [WITH_SOURCES])
# kiln_add_pack(NAME OUTPUT file URL url SHA256 hash)
function(kiln_add_pack name)
  set(options "")
  cmake_parse_arguments(PARSE_ARGV 1 arg WITH_SOURCES "OUTPUT;MANIFEST;ROCM;URL;SHA256" TARGETS)
  _kiln_require(kiln_add_pack OUTPUT)
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  if(DEFINED arg_URL)
    _kiln_require("kiln_add_pack with a URL" SHA256)
    _kiln_download_pack("${arg_URL}" "${arg_SHA256}" "${arg_OUTPUT}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${arg_OUTPUT}")
    add_custom_target(${name})
    return()
  endif()
  _kiln_require(kiln_add_pack MANIFEST)
  cmake_path(ABSOLUTE_PATH arg_MANIFEST)
  cmake_path(GET arg_OUTPUT PARENT_PATH folder)
  list(TRANSFORM arg_TARGETS PREPEND --target= OUTPUT_VARIABLE options)
  if(arg_ROCM)
    list(APPEND options "--rocm=${arg_ROCM}")
  endif()
  if(arg_WITH_SOURCES)
    list(APPEND options --sources)
  endif()
  # It runs in every build, since only kiln knows all that an entry depends on. It compiles what has
  # changed, and touches the pack only if that differs.
  add_custom_target(
    ${name} ALL BYPRODUCTS "${arg_OUTPUT}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E env --unset=KILN_STRICT
            "$<TARGET_FILE:kiln::tool>" prewarm "${arg_MANIFEST}" --pack "${arg_OUTPUT}" ${options}
            --cache "${CMAKE_BINARY_DIR}/kiln-cache")
  add_dependencies(${name} kiln::tool)
endfunction()

# kiln_copy_worker(TARGET), for a program that links kiln::static.
function(kiln_copy_worker target)
  set(folder "$<TARGET_FILE_DIR:${target}>/kiln")
  add_custom_command(
    TARGET ${target} POST_BUILD VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "$<TARGET_FILE:kiln::worker>" "${folder}")
endfunction()
