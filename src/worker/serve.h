#pragma once

// Loads the toolchain and answers the library's messages until it hangs up. Without
// COMgr, the first library is NVRTC.
void serve(const char *hiprtc_path, const char *comgr_path);
