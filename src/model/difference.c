#include "model/difference.h"

#include "base/table.h"

void differences_add(arena *memory, differences *to, kiln_difference found) {
  if (found.was && found.now ? !text_equal(found.was, found.now) : found.was != found.now)
    PUSH(memory, *to, found);
}

static const char *short_hash(arena *memory, const digest *hash) {
  const digest_name name = digest_to_name(hash);
  return arena_copy(memory, name.text, 12);
}

// Pairs things up by name, in the order in which they are first met.
typedef struct pairing {
  arena *memory;
  struct pair {
    kiln_difference value;
    UT_hash_handle hh;
  } *table;
} pairing;

static void pair_up(pairing *pairs, bool is_now, const char *name, const char *value) {
  struct pair *found = nullptr;
  HASH_FIND_STR(pairs->table, name, found);
  if (!found) {
    if (!(found = arena_alloc(pairs->memory, sizeof *found))) return;
    found->value.name = name;
    HASH_ADD_KEYPTR(hh, pairs->table, name, strlen(name), found);
  }
  *(is_now ? &found->value.now : &found->value.was) = value;
}

// Puts the request's folders in place of their aliases. An entry does not know its own.
static const char *with_folders(arena *memory, const job *request, const char *text) {
  if (!text || !strstr(text, ALIAS_PREFIX)) return text;
  buffer shown = {};
  for (const char *alias; (alias = strstr(text, ALIAS_PREFIX));) {
    buffer_add(&shown, text, (size_t)(alias - text));
    const size_t root = strtoul(alias + strlen(ALIAS_PREFIX), (char **)&text, 10);
    if (request && root < request->roots.count)
      buffer_add_text(&shown,
                      *request->roots.items[root].shown ? request->roots.items[root].shown : ".");
    else
      buffer_format(&shown, "<folder %zu>", root);
  }
  buffer_add_text(&shown, text);
  return buffer_finish(&shown, memory).data;
}

static void report_pairs(pairing *pairs, kiln_cause cause, differences *to) {
  for (struct pair *each = pairs->table; each; each = each->hh.next) {
    each->value.cause = cause;
    differences_add(pairs->memory, to, each->value);
  }
  HASH_CLEAR(hh, pairs->table);
}

static void compare_assignments(arena *memory, differences *to, kiln_cause cause, strings was,
                                strings now) {
  pairing pairs = {memory};
  for (int is_now = 0; is_now < 2; is_now++)
    EACH_LISTED(item, is_now ? now.items : was.items) {
      const size_t size = strcspn(*item, "=");
      pair_up(&pairs, is_now, arena_copy(memory, *item, size),
              *item + size + ((*item)[size] != '\0'));
    }
  report_pairs(&pairs, cause, to);
}

static void compare_options(arena *memory, differences *to, strings was, strings now) {
  if (strings_equal(was, now)) return;
  const size_t before = to->count;
  pairing pairs = {memory};
  EACH(option, was) pair_up(&pairs, false, *option, "given");
  EACH(option, now) pair_up(&pairs, true, *option, "given");
  report_pairs(&pairs, KILN_CAUSE_OPTION, to);
  if (to->count == before)
    differences_add(memory, to,
                    (kiln_difference){KILN_CAUSE_OPTION, "order",
                                      strings_join(memory, was.items, " "),
                                      strings_join(memory, now.items, " ")});
}

static void compare_choice(arena *memory, differences *to, const char *name, unsigned was,
                           unsigned now, const char *const *choices) {
  kiln_difference found = {KILN_CAUSE_OPTION, name};
  for (unsigned i = 0; choices[i]; i++) {
    if (was == i + 1) found.was = choices[i];
    if (now == i + 1) found.now = choices[i];
  }
  differences_add(memory, to, found);
}

static const char *instances_of(arena *memory, const job *request) {
  return request->instances.count ? strings_join(memory, request->instances.items, "; ") : nullptr;
}

void differences_of_jobs(arena *memory, differences *to, const job *was, const job *now,
                         strings variables) {
  compare_assignments(memory, to, KILN_CAUSE_PARAMETER, was->macros, now->macros);
  differences_add(memory, to,
                  (kiln_difference){KILN_CAUSE_PARAMETER, "instance", instances_of(memory, was),
                                    instances_of(memory, now)});
  differences_add(memory, to,
                  (kiln_difference){KILN_CAUSE_TARGET, "", was->target.id, now->target.id});
  differences_add(memory, to,
                  (kiln_difference){KILN_CAUSE_SOURCE, "name", was->source.name, now->source.name});
  differences_add(memory, to,
                  (kiln_difference){KILN_CAUSE_SOURCE, now->source.name,
                                    short_hash(memory, &was->source.content),
                                    short_hash(memory, &now->source.content)});
  compare_choice(memory, to, "language", was->language, now->language,
                 KILN_LIST("HIP", "OpenCL C", "assembly"));
  compare_choice(memory, to, "compiler", was->compiler, now->compiler,
                 KILN_LIST("hiprtc", "comgr", "verbatim"));
  compare_choice(memory, to, "dialect", was->dialect, now->dialect,
                 KILN_LIST("auto", "hiprtc", "standard"));
  compare_choice(memory, to, "early_inline", was->early_inline, now->early_inline,
                 KILN_LIST("true", "false", "if-needed"));
  const size_t first_option = to->count;
  compare_options(memory, to, was->options, now->options);
  compare_assignments(memory, to, KILN_CAUSE_ENVIRONMENT, was->environment, variables);
  for (size_t i = first_option; i < to->count; i++) {
    kiln_difference *each = &to->items[i];
    *each = (kiln_difference){
        each->cause, with_folders(memory, each->now ? now : nullptr, each->name),
        with_folders(memory, nullptr, each->was), with_folders(memory, now, each->now)};
  }
  pairing pairs = {memory};
  EACH(header, was->headers)
    pair_up(&pairs, false, header->name, short_hash(memory, &header->content));
  EACH(header, now->headers)
    pair_up(&pairs, true, header->name, short_hash(memory, &header->content));
  report_pairs(&pairs, KILN_CAUSE_HEADER, to);
}

static const char *describe_input(arena *memory, const input *found, bool with_twin) {
  if (found->kind == INPUT_ABSENT) return nullptr;
  if (found->kind == INPUT_FOLDER) return "a folder";
  if (!with_twin) return short_hash(memory, &found->content);
  return found->twin == TWIN_NONE ? "a file of its own"
                                  : arena_format(memory, "one file with input %zu", found->twin);
}

void differences_of_inputs(arena *memory, differences *to, const job *request, inputs was,
                           inputs now) {
  for (size_t i = 0; i < was.count && i < now.count; i++) {
    const input *old = &was.items[i], *found = &now.items[i];
    if (input_equal(old, found)) continue;
    const bool only_twin = digest_equal(&old->content, &found->content) && old->kind == found->kind;
    differences_add(memory, to,
                    (kiln_difference){KILN_CAUSE_HEADER, job_show_paths(request, memory, old->path),
                                      describe_input(memory, old, only_twin),
                                      describe_input(memory, found, only_twin)});
  }
}
