#include "api/batch.h"

#include "api/batch_log.h"
#include "api/fleet.h"
#include "api/miss.h"
#include "api/toolchains.h"

typedef VECTOR(kiln_task *) tasks;

bool batch_can_join(const job *a, const job *b) {
  return a->target.platform == PLATFORM_AMD && a->instances.count && b->instances.count &&
         digest_equal(&a->source.content, &b->source.content) &&
         strings_equal(a->macros, b->macros) && strings_equal(a->options, b->options) &&
         strings_equal(a->environment, b->environment);
}

static size_t index_of(strings instances, const char *instance) {
  size_t index = 0;
  while (index < instances.count && !text_equal(instances.items[index], instance)) index++;
  return index;
}

// Returns a job of its own, because the making of a prelude may hold it for longer.
static job *join(tasks variants) {
  job *joined = job_new();
  if (!joined) return nullptr;
  buffer encoded = {};
  codec out = codec_writer(&encoded);
  job_codec(&out, variants.items[0]->request);
  codec in = codec_reader(buffer_finish(&encoded, &joined->memory), &joined->memory);
  job_codec(&in, joined);
  joined->timeout_seconds = variants.items[0]->request->timeout_seconds;
  joined->is_batch = true;
  EACH(variant, variants)
    EACH(instance, (*variant)->request->instances)
      if (!strings_have(joined->instances, *instance))
        PUSH(&joined->memory, joined->instances, arena_text(&joined->memory, *instance));
  if (codec_finished(&in)) return joined;
  job_release(joined);
  return nullptr;
}

static instance_set set_of(arena *memory, const job *joined, const job *variant) {
  instance_set own = {};
  EACH(instance, variant->instances) PUSH(memory, own, index_of(joined->instances, *instance));
  return own;
}

// The record that a variant would have alone: without the others' kernels and warnings.
static bytes record_for(arena *memory, const entry *whole, const job *joined, const job *variant) {
  const instance_set own = set_of(memory, joined, variant);
  entry part = {.inputs = whole->inputs,
                .options = whole->options,
                .asked = variant->asked,
                .log = batch_log_for(memory, whole->log, own)};
  EACH(index, own) PUSH(memory, part.instance_symbols, whole->instance_symbols.items[*index]);
  EACH(kernel, whole->kernels) {
    kiln_metadata kept = *kernel;
    const size_t index = index_of(part.instance_symbols, kernel->symbol);
    if (index < own.count) kept.name = variant->instances.items[index];
    if (index < own.count || !strings_have(whole->instance_symbols, kernel->symbol))
      PUSH(memory, part.kernels, kept);
  }
  return entry_encode_record(&part, memory);
}

static void keep_all(miss *state, const job *joined, tasks variants) {
  entry *whole = entry_from_record(state->compiled.record);
  if (!whole) return;
  state->seconds /= (double)variants.count;
  // The first names the lease, so it goes last: whoever finds it must find the rest too.
  for (size_t i = 1; i <= variants.count; i++) {
    kiln_task *task = variants.items[i % variants.count];
    const bytes record = record_for(&state->memory, whole, joined, task->request);
    task->origin = KILN_ORIGIN_COMPILED;
    if (!state->memory.failed) task->found = miss_keep(state, task->request, record, &task->error);
  }
  entry_release(whole);
}

// Those that the log does not blame; none if it blames nobody, since then it may be anybody.
static tasks blameless(arena *memory, const job *joined, tasks variants, const kiln_error *error) {
  tasks rest = {};
  EACH(variant, variants)
    if (!batch_log_blames(kiln_error_log(error), set_of(memory, joined, (*variant)->request)))
      PUSH(memory, rest, *variant);
  return rest.count < variants.count ? rest : (tasks){};
}

// Returns the variants to try again.
static tasks compile_together(batch *self, worker *assigned, tasks variants) {
  kiln *k = variants.items[0]->k;
  kiln_error *error = nullptr;
  job *joined = join(variants);
  if (!joined) return (tasks){};
  miss state = {k,
                assigned,
                toolchain_in_worker(k, PLATFORM_AMD, &self->work, assigned, joined, &error),
                &self->work.cancelled,
                .use_prelude = true,
                .among_many = true};
  tasks again = {};
  if (state.tools && miss_compile(&state, joined, &error)) {
    keep_all(&state, joined, variants);
  } else {
    again = blameless(&self->memory, joined, variants, error);
    log_at(&k->log, KILN_LOG_INFO, "%zu of a batch of %zu variants of %s go apart: %.*s",
           variants.count - again.count, variants.count, variants.items[0]->request->kernel,
           (int)error_message_size(error), kiln_error_text(error));
  }
  kiln_error_clear(&error);
  arena_free(&state.memory);
  job_release(joined);
  return again;
}

typedef struct gathering {
  batch *group;
  tasks missing;
} gathering;

static bool drop_settled(void *user) {
  gathering *state = user;
  tasks rest = {};
  EACH(variant, state->missing)
    if (!task_is_settled(*variant)) PUSH(&state->group->memory, rest, *variant);
  state->missing = rest;
  return !rest.count;
}

// Another prewarm makes the same batches, so the first variant's key stands for all. The others'
// are taken so that single requests wait too.
static void run_batch(work *item, worker *assigned) {
  batch *self = OWNER_OF(item, batch, work);
  gathering state = {self, {self->variants.items, self->variants.count}};
  if (turn_take_key(item->turn, &item->key, drop_settled, &state, &item->cancelled)) return;
  EACH(variant, state.missing) turn_try_key(item->turn, &(*variant)->request->hash);
  const kiln_task *first = self->variants.items[0];
  lease taken = {};
  if (!first->tools ||
      !fleet_take_key(first->k, item, first->request, first->tools, &taken, drop_settled, &state))
    for (tasks variants = state.missing; variants.count > 1;)
      variants = compile_together(self, assigned, variants);
  lease_end(&taken);
}

batch *batch_new(void) {
  batch *made = arena_new_owner(sizeof *made);
  if (made) made->work.run = run_batch;
  return made;
}
