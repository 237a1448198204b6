// Bytes into and out of COMgr's data objects.
#pragma once

#include "base/buffer.h"
#include "worker/libraries.h"

// Release the object with comgr.release_data, even after a failure.
bool comgr_data_new(int kind, const char *name, bytes content, comgr_handle *data);
// Appends the object's content and releases it.
bool comgr_data_take(comgr_handle data, buffer *out);
