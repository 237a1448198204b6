// The files that COMgr writes for each compile and reads back, which are the same every time.
#pragma once

#include "base/error.h"

bool comgr_files_init(kiln_error **error);
// These take a path in the worker's folder, and return the one to open in its place.
const char *comgr_file_to_write(const char *path);
const char *comgr_file_to_read(const char *path);
