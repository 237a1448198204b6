// The stand-in's own reader of code objects, which shares nothing with kiln's.
#pragma once

#include <stddef.h>

enum { LAYOUT_LIMIT = 64 };

typedef struct kernel_layout {
  size_t lds, max_block, count;
  size_t offsets[LAYOUT_LIMIT], sizes[LAYOUT_LIMIT];
} kernel_layout;

// 0 if it is not an AMDGPU code object.
size_t code_object_size(const void *image);
// Such as "gfx90a:xnack-".
void code_object_target(const void *image, char *target, size_t room);
bool code_object_kernel(const void *image, const char *symbol, kernel_layout *layout);
// The size of a variable, or 0.
size_t code_object_variable(const void *image, const char *symbol);
