#include "tune/space.h"

#include "resolve/params.h"
#include "resolve/variants.h"

#include <stdlib.h>

typedef struct filling {
  space *to;
  const tuning_problem *of;
} filling;

static bool add_variant(void *user, strings params) {
  space *self = ((filling *)user)->to;
  arena scratch = {};
  const char *variant =
      arena_text(self->memory, variant_text(&scratch, self->kernel, params, PARAMS_TUNED));
  arena_free(&scratch);
  candidate *added = arena_alloc(self->memory, sizeof *added);
  if (!added) return false;
  *added = (candidate){{{variant, .reason = ""}, *((filling *)user)->of, ""}, true};
  EACH(param, self->pinned) added->wanted &= strings_have(params, *param);
  HASH_ADD_KEYPTR(hh, self->by_variant, variant, strlen(variant), added);
  if (added->wanted) PUSH(self->memory, self->shuffled, added);
  return true;
}

// The same in every run, so that a search that goes on does so where it left off.
static void shuffle(candidates all) {
  unsigned short seed[3] = {1, 2, 3};
  for (size_t left = all.count; left > 1; left--) {
    const size_t other = (size_t)nrand48(seed) % left;
    candidate *last = all.items[left - 1];
    all.items[left - 1] = all.items[other];
    all.items[other] = last;
  }
}

bool space_fill(space *self, const tuning_problem *of, kiln_error **error) {
  // The caller's values need not be among those listed, so they replace the lists.
  manifest_kernel narrowed = *self->kernel;
  narrowed.axes.items = nullptr;
  narrowed.axes.count = 0;
  for (size_t i = 0; i < self->kernel->axes.count; i++) {
    const axis listed = self->kernel->axes.items[i];
    const char **own = params_find(self->chosen, *listed.items, identifier_size(*listed.items));
    PUSH(self->memory, narrowed.axes, own ? (axis){own, 1} : listed);
  }
  if (!arena_check(self->memory, error)) return false;
  variants_visit(&narrowed, add_variant, &(filling){self, of}, error);
  shuffle(self->shuffled);
  return arena_check(self->memory, error) && !*error;
}

void space_free(space *self) { HASH_CLEAR(hh, self->by_variant); }

candidate *space_find(const space *self, const char *variant) {
  candidate *found = nullptr;
  HASH_FIND_STR(self->by_variant, variant, found);
  return found;
}

// Every third is a random one, or the search would end on the first hill that it climbed.
candidate *space_take(space *self) {
  const bool climbs = self->turns++ % 3 != 0;
  candidate *next = nullptr;
  while (climbs && self->promising.count && (!next || next->taken))
    next = self->promising.items[--self->promising.count];
  while (self->next < self->shuffled.count && (!next || next->taken))
    next = self->shuffled.items[self->next++];
  if (!next || next->taken) return nullptr;
  next->taken = true;
  return next;
}

void space_favour(space *self, const candidate *best) {
  arena scratch = {};
  const strings params = variant_params(&scratch, best->row.result.variant);
  for (size_t i = self->kernel->first_tuned; i < self->kernel->axes.count; i++) {
    const axis listed = self->kernel->axes.items[i];
    const char **changed = params_find(params, *listed.items, identifier_size(*listed.items));
    if (!changed) continue;
    const char *own = *changed;
    EACH(value, listed) {
      *changed = *value;
      candidate *near = space_find(self, strings_join(&scratch, params.items, "\t"));
      if (near && near->wanted && !near->taken) PUSH(self->memory, self->promising, near);
    }
    *changed = own;
  }
  arena_free(&scratch);
}

const char *const *space_params(const space *self, const candidate *each, arena *memory) {
  strings params = variant_params(memory, each->row.result.variant);
  strings_add_all(memory, &params, self->chosen.items);
  return strings_list(params);
}
