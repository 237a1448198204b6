#include "store/packs.h"

#include "store/entries.h"

void pack_init(pack *self, arena *memory, const char *path, usage_log *usage) {
  *self = (pack){};
  database_init(&self->file, location_of_pack(memory, path, LOCATION_PACK), usage);
}

packs packs_open(arena *memory, const char *const *paths, usage_log *usage) {
  const char *listed = paths ? nullptr : environment_value("KILN_PACKS");
  if (listed) paths = strings_split(memory, listed, ":").items;
  size_t count = 0;
  EACH_LISTED(path, paths) count++;
  packs all = {count ? arena_alloc(memory, count * sizeof(pack)) : nullptr};
  EACH_LISTED(path, paths)
    if (**path && all.items) pack_init(&all.items[all.count++], memory, *path, usage);
  return all;
}

bool pack_check(database *file, kiln_error **error) {
  database_enter(file, DATABASE_READ, error);
  return database_leave(file);
}

leniency pack_leniency(const toolchain *tools) {
  return tools == &no_toolchain ? LENIENCY_SYSTEM : LENIENCY_ABSENT;
}

// The variables that a portable hash leaves out add folders that are searched after the job's -I
// ones.
static bool searched_past_own_folders(const entry *found, const job *request) {
  EACH(read, found->inputs)
    if (!text_starts(read->path, ALIAS_PREFIX)) return true;
  EACH(option, request->options)
    if (text_starts_any(*option, KILN_LIST("-isystem", "-idirafter"))) return true;
  return false;
}

strings pack_variables_that_count(arena *memory, strings environment, const entry *found,
                                  const job *request, const toolchain *tools) {
  return job_portable_variables(
      memory, environment, tools != &no_toolchain && searched_past_own_folders(found, request));
}

// Call it inside the database.
static bool suits_environment(database *db, const entry *found, strings environment,
                              const toolchain *tools) {
  arena memory = {};
  job then = {};
  const bool suited =
      entries_job(db, found->id, &memory, &then) &&
      strings_equal(pack_variables_that_count(&memory, then.environment, found, &then, tools),
                    pack_variables_that_count(&memory, environment, found, &then, tools)) &&
      !memory.failed;
  arena_free(&memory);
  return suited;
}

static bool suits(database *db, const entry *found, const digest *its_key, const job *request,
                  const toolchain *tools, const digest *job_key) {
  if (tools == &no_toolchain || digest_equal(its_key, job_key)) return true;
  const digest_name name = digest_to_name(&tools->identity);
  return text_equal(found->summary.toolchain, name.text) &&
         (!searched_past_own_folders(found, request) ||
          suits_environment(db, found, request->environment, tools));
}

bool pack_entry_suits_environment(pack *self, const char *key, strings environment,
                                  const toolchain *tools, kiln_error **error) {
  database *db = &self->file;
  parcel read;
  database_enter(db, DATABASE_READ, error);
  const bool suited = entries_get(db, entries_by_prefix(db, key), false, &read) &&
                      suits_environment(db, read.value, environment, tools);
  parcel_free(&read);
  return database_leave(db) && suited;
}

entry *pack_find(pack *self, const job *request, const toolchain *tools, const digest *job_key,
                 file_hashes *known, kiln_error **fault) {
  const digest lookup = job_portable_hash(request);
  for (int64_t id = INT64_MAX; id;) {
    kiln_error *error = nullptr;
    digest its_key;
    database_enter(&self->file, DATABASE_READ, &error);
    entry *found = entries_in_pack(&self->file, &lookup, &id, &its_key);
    const bool suited = found && suits(&self->file, found, &its_key, request, tools, job_key);
    database_leave(&self->file);
    if (error) error_move(fault, error);
    if (!found) continue;
    found->id = 0;
    found->leniency = pack_leniency(tools);
    if (suited && entry_is_fresh(found, request, known, nullptr)) return found;
    entry_release(found);
  }
  return nullptr;
}

static void tolerate(pack *self, kiln_error **fault) {
  usage_log *usage = self->file.usage;
  usage_count(usage, COUNTER_FAULTS + (unsigned)KILN_FAULT_BAD_PACK, 1);
  if (!atomic_exchange(&self->warned, true))
    log_at(usage->log, KILN_LOG_WARNING, "%s", kiln_error_text(*fault));
  if (kiln_error_status(*fault) == KILN_ERROR_INPUT) self->unusable = true;
  kiln_error_clear(fault);
}

entry *packs_find(packs all, const job *request, const toolchain *tools, const digest *job_key,
                  file_hashes *known) {
  EACH(each, all) {
    kiln_error *fault = nullptr;
    entry *found =
        each->unusable ? nullptr : pack_find(each, request, tools, job_key, known, &fault);
    if (fault) tolerate(each, &fault);
    if (found) return found;
  }
  return nullptr;
}
