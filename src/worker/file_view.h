// The file system as the compiler sees it, through file_hooks.c: aliases lead to the job's files
// and the user's folders, and every lookup is reported to the watch.
//
// COMgr's temporary folders are in the working directory, which is the worker's own.
#pragma once

#include "worker/unit.h"

#include <sys/stat.h>

#define PARAMETERS_ALIAS ALIAS_PREFIX "parameters.h"
#define RECOVERED_ALIAS ALIAS_PREFIX "builtin/"

bool file_view_init(kiln_error **error);
// Writes out the application's embedded files, and points the job's roots at them.
bool file_view_unpack(job *request, kiln_error **error);
// Puts the job's source, its headers and its parameters in place. The job must outlive the view.
bool file_view_begin(const unit *source, kiln_error **error);
void file_view_end(void);

// Appends the text of the headers that kiln supplies to the standard dialect.
void file_view_add_own_headers(buffer *out);

// Until it is called with NULL, the compiler's output is moved to `path` as COMgr goes to read it,
// and the compile then fails. HIPRTC has no other way to hand over a precompiled header.
void file_view_divert_output(const char *path);

int file_view_open(const char *path, int flags, mode_t mode);
int file_view_stat(const char *path, struct stat *status, int flags);
int file_view_access(const char *path, int mode);
int file_view_open_folder(const char *path);
