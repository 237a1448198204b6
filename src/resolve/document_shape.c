#include "resolve/document_shape.h"

#include "base/table.h"

enum { VALUE_LIMIT = 1000000, EXPANDED_SIZE_LIMIT = 8 * DOCUMENT_SIZE_LIMIT, ANCHOR_LIMIT = 4096 };

typedef struct anchor {
  extent size; // no values while its own value is still open
  UT_hash_handle hh;
} anchor;

static anchor *add_anchor(document_shape *shape, const yaml_char_t *name) {
  anchor *added = name ? arena_alloc(&shape->memory, sizeof *added) : nullptr;
  if (!added) return nullptr;
  const char *key = arena_text(&shape->memory, (const char *)name);
  HASH_ADD_KEYPTR(hh, shape->anchors, key, strlen(key), added);
  shape->anchor_count++;
  return added;
}

static void grow(document_shape *shape, extent more) {
  shape->total.values += more.values;
  shape->total.bytes += more.bytes;
}

static const char *open_collection(document_shape *shape, const yaml_char_t *name) {
  if (shape->depth == DOCUMENT_DEPTH_LIMIT) return "the nesting is too deep; the limit is 32";
  shape->open[shape->depth].start = shape->total;
  shape->open[shape->depth++].named = add_anchor(shape, name);
  grow(shape, (extent){1, 0});
  return nullptr;
}

static void close_collection(document_shape *shape) {
  const extent start = shape->open[--shape->depth].start;
  anchor *named = shape->open[shape->depth].named;
  if (named)
    named->size = (extent){shape->total.values - start.values, shape->total.bytes - start.bytes};
}

static void add_scalar(document_shape *shape, const yaml_event_t *event) {
  const extent size = {1, event->data.scalar.length};
  anchor *named = add_anchor(shape, event->data.scalar.anchor);
  if (named) named->size = size;
  grow(shape, size);
}

// An alias that names no anchor is left for libyaml to report.
static const char *add_alias(document_shape *shape, const char *name) {
  anchor *found = nullptr;
  HASH_FIND_STR(shape->anchors, name, found);
  if (found && !found->size.values) return "an alias stands inside the value that it names";
  grow(shape, found ? found->size : (extent){1, 0});
  return shape->total.values > VALUE_LIMIT || shape->total.bytes > EXPANDED_SIZE_LIMIT
             ? "the aliases expand to too much; the limit is a million values or 32 MiB"
             : nullptr;
}

const char *document_shape_add(document_shape *shape, const yaml_event_t *event) {
  const char *fault = nullptr;
  if (event->type == YAML_SEQUENCE_START_EVENT)
    fault = open_collection(shape, event->data.sequence_start.anchor);
  else if (event->type == YAML_MAPPING_START_EVENT)
    fault = open_collection(shape, event->data.mapping_start.anchor);
  else if (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT)
    close_collection(shape);
  else if (event->type == YAML_SCALAR_EVENT)
    add_scalar(shape, event);
  else if (event->type == YAML_ALIAS_EVENT)
    fault = add_alias(shape, (const char *)event->data.alias.anchor);
  else if (event->type == YAML_DOCUMENT_START_EVENT && ++shape->documents > 1)
    fault = "a second YAML document starts here";
  return fault                                ? fault
         : shape->memory.failed               ? "there is no memory left to read it"
         : shape->total.values > VALUE_LIMIT  ? "there are too many values; the limit is a million"
         : shape->anchor_count > ANCHOR_LIMIT ? "there are too many anchors; the limit is 4096"
                                              : nullptr;
}

void document_shape_free(document_shape *shape) {
  HASH_CLEAR(hh, shape->anchors);
  arena_free(&shape->memory);
}
