#include "worker/comgr_files.h"

#include "worker/libraries.h"
#include "worker/opencl_library.h"

#include <stdio.h>
#include <unistd.h>

#define DEVICE_LIBRARIES ".device-libraries"
#define COMGR_DEVICE_LIBRARIES "/rocm/amdgcn/bitcode/"

// A copy of the header here is found before the one in COMgr's temporary folder, whose random name
// would otherwise reach diagnostics and debug information.
bool comgr_files_init(kiln_error **error) {
  return folder_create(DEVICE_LIBRARIES, error) &&
         (!rocm.builtin_header.size || file_write(BUILTIN_HEADER_NAME, rocm.builtin_header, error));
}

// COMgr writes out some sixty device libraries for each compile. Their folder becomes a link to one
// that lasts, and those that are already there go to /dev/null.
static const char *keep_device_library(const char *path, const char *in_folder) {
  static char linked[PATH_MAX];
  const int size = (int)(in_folder - path + (ptrdiff_t)strlen(COMGR_DEVICE_LIBRARIES)) - 1;
  if (strncmp(linked, path, (size_t)size) != 0) {
    snprintf(linked, sizeof linked, "%.*s", size, path);
    if (rmdir(linked) == 0 && symlink("../../../" DEVICE_LIBRARIES, linked) != 0) return path;
  }
  return file_exists(path) ? "/dev/null" : path;
}

const char *comgr_file_to_write(const char *path) {
  const char *in_libraries = strstr(path, COMGR_DEVICE_LIBRARIES);
  if (in_libraries) return keep_device_library(path, in_libraries);
  return rocm.builtin_header.size && strstr(path, "/include/" BUILTIN_HEADER_NAME) ? "/dev/null"
                                                                                   : path;
}

const char *comgr_file_to_read(const char *path) { return opencl_library_for(path); }
