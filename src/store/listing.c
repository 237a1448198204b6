#include "store/listing.h"

#include "base/clock.h"
#include "store/entries.h"
#include "store/eviction.h"
#include "store/filter.h"

#include <stdlib.h>

#define LISTED "SELECT " SUMMARY_COLUMNS ", used FROM entries e LEFT JOIN uses u ON u.id = e.id"

enum { PAGE_SIZE = 256 };

typedef struct listed {
  int64_t id, used;
  kiln_entry summary;
} listed;

typedef struct page {
  arena memory;
  listed rows[PAGE_SIZE];
  size_t count;
} page;

// What an entry is sorted by.
typedef struct rank {
  int64_t id, number;
  const char *text;
} rank;

typedef struct selection {
  database *db;
  const kiln_filter *filter;
  int64_t now;
  listing_visitor *visit; // NULL to rank the entries instead
  void *user;
  arena memory;
  VECTOR(rank) ranks;
  kiln_error **error;
} selection;

static void add_row(page *to, sqlite3_stmt *row) {
  listed *added = &to->rows[to->count++];
  *added = (listed){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, SUMMARY_COLUMN_COUNT),
                    entries_summary(row, &to->memory)};
  if (added->used) added->summary.used = added->used / MICROSECONDS;
}

static rank rank_of(selection *state, const listed *row) {
  const kiln_entry *summary = &row->summary;
  const char *name = state->filter->order_param, *text;
  switch (state->filter->order) {
  case KILN_ORDER_AGE:
    return (rank){row->id, 0, ""};
  case KILN_ORDER_USE:
    return (rank){row->id, row->used, ""};
  case KILN_ORDER_SIZE:
    return (rank){row->id, (int64_t)summary->size, ""};
  case KILN_ORDER_PARAMS:
    if (!name) return (rank){row->id, 0, strings_join(&state->memory, summary->params, " ")};
    text = filter_param_value(summary, name);
    break;
  default:
    text = state->filter->order == KILN_ORDER_KERNEL ? summary->kernel : summary->target;
  }
  return (rank){row->id, !text, text ? arena_text(&state->memory, text) : ""};
}

// Leaves the database and empties the page. Returns whether to go on.
static bool deliver(selection *state, page *read) {
  bool going = database_leave(state->db) && arena_check(&read->memory, state->error);
  for (const listed *row = read->rows; going && row < read->rows + read->count; row++) {
    if (!filter_matches(state->filter, &row->summary, state->now)) continue;
    if (state->visit)
      going = state->visit(state->user, &row->summary);
    else
      PUSH(&state->memory, state->ranks, rank_of(state, row));
  }
  arena_free(&read->memory);
  read->count = 0;
  return going;
}

static void scan(selection *state) {
  page read = {};
  for (int64_t after = 0, before = -1; after > before;) {
    before = after;
    database_enter(state->db, DATABASE_READ, state->error);
    for (sqlite3_stmt *row = database_query(state->db, LISTED " WHERE e.id > ? ORDER BY e.id",
                                            SQL_VALUES(SQL_INTEGER(after)));
         row && read.count < PAGE_SIZE; row = database_next(state->db, row)) {
      add_row(&read, row);
      after = sqlite3_column_int64(row, 0);
    }
    if (!deliver(state, &read)) return;
  }
}

static int compare_ranks(const void *left, const void *right) {
  const rank *a = left, *b = right;
  if (a->number != b->number) return a->number < b->number ? -1 : 1;
  const int by_text = strverscmp(a->text, b->text);
  return by_text ? by_text : (a->id > b->id) - (a->id < b->id);
}

static bool sort(selection *state) {
  if (*state->error || !arena_check(&state->memory, state->error)) return false;
  if (state->ranks.count)
    qsort(state->ranks.items, state->ranks.count, sizeof(rank), compare_ranks);
  return true;
}

static void visit_ranked(selection *state) {
  page read = {};
  const size_t count = state->ranks.count;
  for (size_t done = 0; done < count;) {
    database_enter(state->db, DATABASE_READ, state->error);
    for (; done < count && read.count < PAGE_SIZE; done++) {
      const int64_t id = state->ranks.items[state->filter->reverse ? count - 1 - done : done].id;
      sqlite3_stmt *row =
          database_query(state->db, LISTED " WHERE e.id = ?", SQL_VALUES(SQL_INTEGER(id)));
      if (row) add_row(&read, row);
    }
    if (!deliver(state, &read)) return;
  }
}

bool listing_visit(database *db, const kiln_filter *filter, listing_visitor *visit, void *user,
                   kiln_error **error) {
  const bool streams = filter->order == KILN_ORDER_AGE && !filter->reverse;
  selection state = {db, filter, time(nullptr), streams ? visit : nullptr, user, .error = error};
  scan(&state);
  state.visit = visit;
  if (!streams && sort(&state)) visit_ranked(&state);
  arena_free(&state.memory);
  return !*error;
}

static void rank_preludes(selection *state) {
  database *db = state->db;
  database_enter(db, DATABASE_READ, state->error);
  for (sqlite3_stmt *row = database_query(
           db, "SELECT -blob, toolchain, used FROM preludes LEFT JOIN uses ON id = -blob", nullptr);
       row; row = database_next(db, row)) {
    const int64_t used = sqlite3_column_int64(row, 2);
    const kiln_entry summary = {.toolchain = column_text(row, 1),
                                .created = used / MICROSECONDS,
                                .used = used / MICROSECONDS};
    if (filter_matches(state->filter, &summary, state->now))
      PUSH(&state->memory, state->ranks, (rank){sqlite3_column_int64(row, 0), used, ""});
  }
  database_leave(db);
}

// A page to a transaction, so that other processes get their turn.
static kiln_removed remove_ranked(selection *state, uint64_t size) {
  database *db = state->db;
  kiln_removed removed = {};
  size_t done = 0;
  for (bool going = true; going;) {
    kiln_removed then = removed;
    database_enter(db, DATABASE_WRITE, state->error);
    const uint64_t before = eviction_size_in_use(db);
    for (size_t end = done + PAGE_SIZE;
         done < end && (going = done < state->ranks.count && eviction_size_in_use(db) > size);
         done++)
      eviction_delete(db, state->ranks.items[done].id, &then);
    eviction_shrink(db);
    const uint64_t after = eviction_size_in_use(db);
    if (before > after) then.bytes += before - after;
    if (!database_leave(db)) break;
    removed = then;
  }
  return removed;
}

kiln_removed listing_remove(database *db, const kiln_filter *filter, uint64_t size,
                            kiln_error **error) {
  kiln_filter by_use = *filter;
  by_use.order = KILN_ORDER_USE;
  selection state = {db, &by_use, time(nullptr), .error = error};
  eviction_gather_uses(db, DATABASE_WRITE);
  scan(&state);
  if (filter_covers_preludes(filter)) rank_preludes(&state);
  const kiln_removed removed = sort(&state) ? remove_ranked(&state, size) : (kiln_removed){};
  arena_free(&state.memory);
  // The file shrinks when the log is written back.
  database_enter(db, DATABASE_WRITE, error);
  database_query(db, "COMMIT", nullptr);
  database_query(db, "PRAGMA wal_checkpoint(TRUNCATE)", nullptr);
  database_leave(db);
  return removed;
}
