#include "store/nearest.h"

#include "store/entries.h"

// How many entries each query yields, and how many of the nearest have their files compared.
enum { BRIEF_REACH = 2, THOROUGH_REACH = 1000, FILE_COMPARISONS = 16 };

typedef struct search {
  database *db;
  file_hashes *known;
  const job *request;
  const toolchain *tools;
  bool thorough, of_same_job;
  arena memory;
  VECTOR(int64_t) ids;
  kiln_error **error;
} search;

static void gather(search *state, const char *sql, const sql_value *values) {
  database *db = state->db;
  size_t left = state->thorough ? THOROUGH_REACH : BRIEF_REACH;
  for (sqlite3_stmt *row = database_query(db, sql, values); row && left--;
       row = database_next(db, row))
    PUSH(&state->memory, state->ids, sqlite3_column_int64(row, 0));
}

// Of two that are equally near, the first wins.
static void gather_candidates(search *state) {
  const job *request = state->request;
  const digest job_key = entry_job_key(request, &state->tools->identity);
  const sql_value *name =
      SQL_VALUES(SQL_TEXT(request->kernel),
                 SQL_TEXT(strings_join(&state->memory, request->params.items, "\n")));
  database_enter(state->db, DATABASE_READ, state->error);
  gather(state, "SELECT id FROM entries WHERE job_key = ? ORDER BY id DESC",
         SQL_VALUES(SQL_BLOB(digest_bytes(&job_key))));
  state->of_same_job = state->ids.count;
  if (!state->of_same_job) {
    gather(state,
           "SELECT id FROM entries WHERE kernel = ? AND params <= ? ORDER BY params DESC, id DESC",
           name);
    gather(state, "SELECT id FROM entries WHERE kernel = ? AND params > ? ORDER BY params, id",
           name);
    gather(state,
           "SELECT entry FROM entry_sources WHERE blob = (SELECT id FROM blobs WHERE digest = ?) "
           "ORDER BY entry DESC",
           SQL_VALUES(SQL_BLOB(digest_bytes(&request->source.content))));
  }
  database_leave(state->db);
}

// Returns the request's variables that count.
static strings judge_as_a_pack_does(const search *state, comparison *made) {
  job *then = &made->made_for;
  made->nearest->leniency = pack_leniency(state->tools);
  then->environment = pack_variables_that_count(&made->memory, then->environment, made->nearest,
                                                then, state->tools);
  return pack_variables_that_count(&made->memory, state->request->environment, made->nearest, then,
                                   state->tools);
}

// NULL for an entry that is gone or cannot be read.
static comparison *compare_jobs(search *state, int64_t id) {
  database *db = state->db;
  comparison *made = arena_new_owner(sizeof *made);
  if (!made) return nullptr;
  kiln_error *error = nullptr;
  database_enter(db, DATABASE_READ, &error);
  if (entries_job(db, id, &made->memory, &made->made_for)) made->nearest = entries_record(db, id);
  database_leave(db);
  if (state->of_same_job)
    error_move(state->error, error);
  else
    kiln_error_clear(&error);
  if (!made->nearest) {
    comparison_free(made);
    return nullptr;
  }
  const digest_name toolchain_name = digest_to_name(&state->tools->identity);
  const strings variables = db->place.kind == LOCATION_PACK ? judge_as_a_pack_does(state, made)
                                                            : state->request->environment;
  differences_of_jobs(&made->memory, &made->found, &made->made_for, state->request, variables);
  if (state->tools != &no_toolchain)
    differences_add(&made->memory, &made->found,
                    (kiln_difference){KILN_CAUSE_TOOLCHAIN, "", made->nearest->summary.toolchain,
                                      arena_text(&made->memory, toolchain_name.text)});
  return made;
}

static void compare_files(search *state, comparison *made) {
  const inputs now = entry_inputs_now(made->nearest, state->request, state->known, &made->memory);
  differences_of_inputs(&made->memory, &made->found, state->request, made->nearest->inputs, now);
}

comparison *nearest_find(database *db, file_hashes *known, const job *request,
                         const toolchain *tools, bool thorough, kiln_error **error) {
  search state = {db, known, request, tools, thorough, .error = error};
  comparison *best = nullptr;
  size_t fewest_in_job = SIZE_MAX, ties = 0;
  gather_candidates(&state);
  EACH(id, state.ids) {
    comparison *next = compare_jobs(&state, *id);
    if (next && next->found.count < fewest_in_job) {
      fewest_in_job = next->found.count;
      ties = 0;
    }
    if (next && next->found.count == fewest_in_job && ties++ < FILE_COMPARISONS) {
      if (thorough || !fewest_in_job) compare_files(&state, next);
      if (ties == 1 || next->found.count < best->found.count) {
        comparison *beaten = best;
        best = next;
        next = beaten;
      }
    }
    comparison_free(next);
  }
  if (best) arena_check(&best->memory, error);
  arena_free(&state.memory);
  return best;
}

kiln_cause comparison_cause(const comparison *self) {
  if (!self) return KILN_CAUSE_NEW;
  kiln_cause first = KILN_CAUSE_FAULT;
  EACH(each, self->found)
    if (each->cause < first) first = each->cause;
  return first;
}

void comparison_free(comparison *self) {
  if (!self) return;
  entry_release(self->nearest);
  arena_free(&self->memory);
}
