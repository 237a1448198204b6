#include "store/verify.h"

#include "store/blobs.h"
#include "store/entries.h"
#include "store/eviction.h"
#include "store/preludes.h"
#include "store/salvage.h"

#include <inttypes.h>

typedef struct checking {
  database *db;
  const kiln_verify_options *options;
  kiln_verdict verdict;
  arena memory; // of one row
  kiln_error **error;
} checking;

// Checks the rows of one table in turn, each in a read of its own.
typedef struct table_check {
  const char *next, *removal;
  // Returns what is wrong with the row, or NULL. A fault of kind DAMAGED_ENTRY says so too.
  const char *(*check)(checking *state, int64_t id);
  const char *name;
} table_check;

static void report(checking *state, const char *problem) {
  state->verdict.problems++;
  if (state->options->on_problem) state->options->on_problem(state->options->user, problem);
}

static const char *check_blob(checking *state, int64_t id) {
  int64_t checksum = 0;
  const digest name = digest_of(blob_get(state->db, id, &state->memory, &checksum));
  return blob_id(state->db, &name) == id ? nullptr : "its content has another hash";
}

static bool has_source(database *db, int64_t id, const digest *name) {
  return database_number(db, "SELECT 1 FROM entry_sources WHERE entry = ? AND blob = ?",
                         SQL_VALUES(SQL_INTEGER(id), SQL_INTEGER(blob_id(db, name))));
}

// One from a pack may have come without any.
static bool has_all_sources_or_none(checking *state, const entry *found) {
  database *db = state->db;
  job made_for = {};
  if (!database_number(db, "SELECT 1 FROM entry_sources WHERE entry = ?",
                       SQL_VALUES(SQL_INTEGER(found->id))) ||
      !entries_job(db, found->id, &state->memory, &made_for))
    return true;
  bool whole = has_source(db, found->id, &made_for.source.content);
  EACH(header, made_for.headers) whole &= has_source(db, found->id, &header->content);
  EACH(read, found->inputs)
    whole &= !input_is_users(read) || has_source(db, found->id, &read->content);
  return whole;
}

static const char *check_entry(checking *state, int64_t id) {
  parcel read;
  const bool intact = entries_get(state->db, id, false, &read),
             whole = !intact || has_all_sources_or_none(state, read.value);
  state->verdict.entries += intact && whole;
  parcel_free(&read);
  return whole ? nullptr : "one of its sources is missing";
}

static const char *check_prelude(checking *state, int64_t id) {
  sqlite3_stmt *row = database_query(state->db, "SELECT key FROM preludes WHERE blob = ?",
                                     SQL_VALUES(SQL_INTEGER(id)));
  state->verdict.preludes +=
      row && preludes_get(state->db, column_bytes(row, 0), &state->memory, &(int64_t){}).size;
  return nullptr;
}

// Blobs come first, so that a repair also removes the entries that needed a damaged one.
static const table_check tables[] = {{"SELECT min(id) FROM blobs WHERE id > ?",
                                      "DELETE FROM blobs WHERE id = ?", check_blob, "blob"},
                                     {"SELECT min(id) FROM entries WHERE id > ?",
                                      "DELETE FROM entries WHERE id = ?", check_entry, "entry"},
                                     {"SELECT min(blob) FROM preludes WHERE blob > ?",
                                      "DELETE FROM preludes WHERE blob = ?", check_prelude,
                                      "prelude"}};

static const char *name_of_row(checking *state, const table_check *table, int64_t id) {
  sqlite3_stmt *row =
      table->check != check_entry
          ? nullptr
          : database_query(state->db, "SELECT key, kernel FROM entries WHERE id = ?",
                           SQL_VALUES(SQL_INTEGER(id)));
  return row ? arena_format(&state->memory, "entry %s (%s)", column_text(row, 0),
                            column_text(row, 1))
             : arena_format(&state->memory, "%s %" PRId64, table->name, id);
}

// Returns the row's id, or 0 after the last.
static int64_t check_next_row(checking *state, const table_check *table, int64_t after) {
  database *db = state->db;
  database_enter(db, DATABASE_READ, state->error);
  // One snapshot, or a row that is evicted meanwhile would look damaged.
  database_query(db, "BEGIN", nullptr);
  const int64_t id = database_number(db, table->next, SQL_VALUES(SQL_INTEGER(after)));
  const char *problem = id ? table->check(state, id) : nullptr;
  if (*state->error && fault_of(*state->error) == KILN_FAULT_DAMAGED_ENTRY) {
    kiln_error_clear(state->error);
    problem = "it fails its checksum, or a part of it is missing";
  }
  if (problem)
    problem = arena_format(&state->memory, "%s: %s", name_of_row(state, table, id), problem);
  if (database_leave(db) && problem) report(state, problem);
  if (problem && state->options->repair) {
    database_enter(db, DATABASE_WRITE, state->error);
    database_query(db, table->removal, SQL_VALUES(SQL_INTEGER(id)));
    database_leave(db);
  }
  arena_free(&state->memory);
  return id > after && !*state->error ? id : 0;
}

static void check_structure(checking *state) {
  database *db = state->db;
  database_enter(db, DATABASE_READ, state->error);
  sqlite3_stmt *row = database_query(db, "PRAGMA integrity_check(1)", nullptr);
  if (row && !text_equal(column_text(row, 0), "ok"))
    fault_set(state->error, KILN_FAULT_DAMAGED_FILE, "the %s %s is damaged: %s",
              location_noun(&db->place), db->place.database,
              strrchr(column_text(row, 0), '\n') ? strrchr(column_text(row, 0), '\n') + 1
                                                 : column_text(row, 0));
  database_leave(db);
}

static void check_all(checking *state) {
  state->verdict.entries = state->verdict.preludes = 0;
  check_structure(state);
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (int64_t id = 0; (id = check_next_row(state, &tables[i], id));) continue;
}

static void replace_file(checking *state) {
  arena memory = {};
  const char *aside = database_set_aside(state->db, &memory);
  if (aside) {
    usage_fault(state->db->usage, KILN_FAULT_DAMAGED_FILE,
                arena_format(&memory, "the damaged file is set aside as %s", aside));
    salvage(state->db, aside, state->error);
  }
  check_all(state);
  arena_free(&memory);
}

static void tidy(checking *state) {
  database *db = state->db;
  database_enter(db, DATABASE_WRITE, state->error);
  database_query(db, "DELETE FROM entry_sources WHERE entry NOT IN (SELECT id FROM entries)",
                 nullptr);
  database_query(db, "DELETE FROM blobs WHERE id IN unused_blobs", nullptr);
  database_query(db,
                 "INSERT OR IGNORE INTO uses SELECT id, created * 1000000 FROM entries UNION ALL "
                 "SELECT -blob, 0 FROM preludes",
                 nullptr);
  eviction_shrink(db);
  database_leave(db);
}

kiln_verdict verify_database(database *db, const kiln_verify_options *options, kiln_error **error) {
  checking state = {db, options, .error = error};
  if (options->repair && db->place.kind != LOCATION_CACHE)
    error_set(error, KILN_ERROR_INPUT, "a pack cannot be repaired; build or copy it again");
  database_refresh(db);
  check_all(&state);
  if (*error && fault_of(*error) == KILN_FAULT_DAMAGED_FILE) {
    report(&state, kiln_error_text(*error));
    kiln_error_clear(error);
    if (options->repair) replace_file(&state);
  }
  if (options->repair) tidy(&state);
  return state.verdict;
}
