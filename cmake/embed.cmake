# kiln_embed(TARGET FILE) compiles FILE into TARGET as `const char embedded_NAME[]`, where NAME is
# the file's name as an identifier.
function(kiln_embed target file)
  get_filename_component(name "${file}" NAME)
  string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
  file(READ "${file}" digits HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT "const char @symbol@[] = {@characters@ 0};\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  target_sources(${target} PRIVATE "${source}")
endfunction()
