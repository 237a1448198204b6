// Measures a YAML file from its events, so that one past the limits is refused before a tree is
// built: libyaml takes quadratic time over deep nesting and many anchors, and aliases let a small
// file stand for a great deal.
#pragma once

#include "base/arena.h"

#include <yaml.h>

enum { DOCUMENT_SIZE_LIMIT = 4 << 20, DOCUMENT_DEPTH_LIMIT = 32 };

// With aliases expanded.
typedef struct extent {
  size_t values, bytes;
} extent;

// Starts zeroed.
typedef struct document_shape {
  arena memory;
  struct anchor *anchors;
  size_t anchor_count;
  int depth, documents;
  extent total;
  struct {
    extent start;
    struct anchor *named;
  } open[DOCUMENT_DEPTH_LIMIT];
} document_shape;

// Returns what is wrong, or NULL.
const char *document_shape_add(document_shape *shape, const yaml_event_t *event);
void document_shape_free(document_shape *shape);
