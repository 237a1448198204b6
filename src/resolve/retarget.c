#include "resolve/retarget.h"

#include "resolve/options.h"

#include <stdlib.h>

typedef struct renewal {
  job *to;
  bool from_pack;
} renewal;

// An upgrade moves the toolchain, and a pack's date is its builder's, not its users'.
static bool is_renewed(const renewal *self, const char *variable) {
  return (self->from_pack && text_starts(variable, "SOURCE_DATE_EPOCH=")) ||
         text_starts_any(
             variable, KILN_LIST("HIP_DEVICE_LIB_PATH=", "HIP_PATH=", "LLVM_PATH=", "ROCM_PATH="));
}

static void add_if_renewed(void *user, const char *variable) {
  job *to = ((renewal *)user)->to;
  if (is_renewed(user, variable))
    PUSH(&to->memory, to->environment, arena_text(&to->memory, variable));
}

static int compare_texts(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void renew_environment(job *to, bool from_pack) {
  renewal self = {to, from_pack};
  const strings earlier = to->environment;
  to->environment = (strings){};
  EACH(variable, earlier)
    if (!is_renewed(&self, *variable)) PUSH(&to->memory, to->environment, *variable);
  options_visit_environment(add_if_renewed, &self);
  if (to->environment.count)
    qsort(to->environment.items, to->environment.count, ITEM_SIZE(to->environment), compare_texts);
}

// A target's own options follow the include folders. They are not found if its rules were others.
static void replace_options(job *to, strings before, strings after) {
  const strings all = to->options;
  size_t start = 0;
  while (start + before.count <= all.count &&
         (before.count ? !strings_equal(before, (strings){all.items + start, before.count})
                       : start < all.count && text_starts(all.items[start], "-I")))
    start++;
  if (start + before.count > all.count) start = before.count = 0;
  to->options = (strings){};
  for (size_t i = 0; i < start; i++) PUSH(&to->memory, to->options, all.items[i]);
  EACH(option, after) PUSH(&to->memory, to->options, arena_text(&to->memory, *option));
  for (size_t i = start + before.count; i < all.count; i++)
    PUSH(&to->memory, to->options, all.items[i]);
}

// What the job has beyond its old target's rules is taken to be the request's.
static void change_rules(job *to, job *before, job *after, target_rules rules, kiln_error **error) {
  settings asked = {.wave = to->asked.wave, .cu_mode = to->asked.cu_mode};
  const layers request = {(const settings *[]){&asked}, 1};
  if (!options_resolve(before, rules, request, error)) return;
  if (to->compiler != before->compiler) asked.compiler = to->compiler;
  if (to->dialect != before->dialect) asked.dialect = to->dialect;
  if (to->early_inline != before->early_inline) asked.early_inline = to->early_inline;
  if (!options_check_platform(after, asked.compiler, error) ||
      !options_resolve(after, rules, request, error))
    return;
  to->compiler = after->compiler;
  to->dialect = after->dialect;
  to->early_inline = after->early_inline;
  to->wave = after->wave;
  if (strings_equal(before->options, after->options)) return;
  if (before->roots.count || after->roots.count)
    error_set(error, KILN_ERROR_INPUT,
              "the rules for %s and %s differ and name files; prewarm instead", before->target.id,
              after->target.id);
  replace_options(to, before->options, after->options);
}

bool retarget_job(job *to, const target *gpu, target_rules rules, bool from_pack,
                  kiln_error **error) {
  job before = {.language = to->language, .target = to->target};
  job after = {.language = to->language, .target = *gpu};
  if (job_is_verbatim(to))
    options_check_platform(&after, to->compiler, error);
  else if (!text_equal(to->target.id, gpu->id))
    change_rules(to, &before, &after, rules, error);
  to->memory.failed |= before.memory.failed || after.memory.failed;
  arena_free(&before.memory);
  arena_free(&after.memory);
  to->target = *gpu;
  renew_environment(to, from_pack);
  return !*error && job_seal(to, error);
}
