// Which of the machine's headers belong to the loaded toolchain.
#pragma once

#include "base/arena.h"

// The folder of clang's own headers, or NULL. conda-forge's ROCm lacks them; Debian has them in
// libclang-common-N-dev.
const char *system_headers_of_clang(arena *memory);
// The folder that the toolchain's include folder lies in.
const char *system_headers_prefix(arena *memory);
// The toolchain's include folder, if it is the C library's too; or NULL. COMgr puts it first on the
// search path, where the C++ library's #include_next cannot reach it.
const char *system_headers_shared_with_libc(arena *memory);
// Whether a path lies in a folder "hip" that holds another ROCm's headers. `version_file` says
// where that folder's hip_version.h really is, or gives NULL.
bool system_headers_are_foreign(const char *path,
                                const char *(*version_file)(const char *path, void *user),
                                void *user);
