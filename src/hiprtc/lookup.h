// dlsym and dlvsym, through which a program that opens HIPRTC itself comes to the drop-in.
#pragma once

// The C library's.
void *lookup_really(void *library, const char *name);
