// A YAML file, read with errors that name its line. Once an error is set, reads give nothing.
#pragma once

#include "base/text.h"
#include "model/job.h"
#include "resolve/document_shape.h"

typedef struct document {
  yaml_document_t tree;
  const char *name; // for errors
  job_root folder;  // where its relative paths start
  arena *memory;    // for all that is read from it
  kiln_error **error;
} document;

// A mapping's member.
typedef struct member {
  const char *key;
  yaml_node_t *key_node, *value;
} member;

typedef VECTOR(member) members;
typedef VECTOR(yaml_node_t *) nodes;

// Calls `read` with the root node, which is NULL for an empty file. Without `text`, reads `path`.
bool document_read(const char *path, const char *text, arena *memory,
                   void (*read)(document *in, yaml_node_t *root, void *out), void *out,
                   kiln_error **error);

// "FILE:LINE".
const char *document_place(document *in, const yaml_node_t *node);
PRINTF_LIKE(3) void document_reject(document *in, const yaml_node_t *node, const char *format, ...);
// Adds the node's place to an error that something else has set.
void document_blame(document *in, const yaml_node_t *node);

// `what` names the value in errors. A missing or empty value is an empty mapping or list.
members document_members(document *in, yaml_node_t *node, const char *what);
// Like document_members, for keys from fixed lists. Each key comes back spelt as it is listed.
members document_known_members(document *in, yaml_node_t *node, const char *what,
                               const char *const *keys, const char *const *more_keys);
// NULL if no member has the key.
yaml_node_t *member_value(members all, const char *key);
// A lone value counts as a list of one.
nodes document_items(document *in, yaml_node_t *node, const char *what);
const char *document_text(document *in, yaml_node_t *node, const char *what);
strings document_texts(document *in, yaml_node_t *node, const char *what);
uint32_t document_number(document *in, yaml_node_t *node, const char *what);
// The index of the value among `choices`, in any letter case. YAML's other words for true and false
// count as those.
size_t document_choice(document *in, yaml_node_t *node, const char *what,
                       const char *const *choices);
