// What a manifest says of launching a kernel: its arguments, and its block and grid as expressions
// of the parameters and the integer arguments.
#pragma once

#include "resolve/document.h"
#include "resolve/expression.h"

#define LAUNCH_SPEC_KEYS "args", "block", "items", "grid", "shared"

// As in "const float x[n]" or "int n = 1 << 20".
typedef struct declared_arg {
  const char *name;
  const char *type; // a type's name, or a parameter's
  bool is_pointer, is_const;
  const char *length;  // of a buffer, in elements; or NULL
  const char *initial; // of a scalar; or NULL
} declared_arg;

typedef struct launch_spec {
  const char *args_place; // NULL if the arguments are not declared
  VECTOR(declared_arg) args;
  strings block, items, grid, shared;
  const char *block_place;
} launch_spec;

typedef struct element_type {
  const char *name;
  kiln_type type;
  uint32_t size; // 0 for a type that kiln does not know, such as a struct
} element_type;

launch_spec launch_spec_read(document *in, members keys, strings params);
const declared_arg *launch_spec_find(const launch_spec *spec, const char *name);
// Adds the two names that a grid can use too, unless they are parameters.
strings launch_spec_device_params(arena *memory, strings params, unsigned compute_units,
                                  unsigned occupancy);
element_type declared_type(const declared_arg *arg, strings params);
bool type_is_integer(kiln_type type);
bool type_is_half(element_type type);
// What the expressions of a variant with these parameters can name.
scope launch_spec_scope(arena *memory, const launch_spec *spec, strings params);

typedef VECTOR(formula) formulas;
formulas launch_spec_parse(arena *memory, strings texts, const scope *names, kiln_error **error);
// Each must come to more than zero.
bool launch_spec_extents(formulas sizes, const int64_t *arguments, uint64_t *extents,
                         kiln_error **error);
// Checks the declared arguments and block against a compiled variant.
bool launch_spec_check(const launch_spec *spec, strings params, const kiln_metadata *kernel,
                       kiln_error **error);
