// kiln-bench-cache: hits in an open process beside a bare SELECT, and the cost of a large cache. It
// reaches inside the library only to fill caches without compiling 100,000 times, and to time that.
#include "api/code.h"
#include "api/toolchains.h"
#include "support/basics.h"

#include <stdlib.h>
#include <unistd.h>

enum {
  SMALL = 1000,
  LARGE = 100000,
  ROUNDS = 41,
  HITS = 2000,
  STORES = 500,
  HEADERS = 100,
  MOST_THREADS = 20
};

static const char *source;
static const kiln_code *model;
static char params[LARGE + ROUNDS * STORES][16];
static bool met = true;

// One way to get code. Each of its rounds picks among the first `spread` entries.
typedef struct way {
  void (*get)(const struct way *self, int index);
  int spread;
  kiln *k;
  sqlite3_stmt *select;
  kiln_origin origin;
  const char *text;
  double seconds[ROUNDS];
} way;

#define REQUEST(source_text, index)                                                                \
  KILN_REQUEST(.text = (source_text), .target = "gfx90a", .params = KILN_LIST(params[index]),      \
               .entries = KILN_LIST("saxpy"))

// Returns the seconds that storing took.
static double store_variant(kiln *k, int index) {
  kiln_error *error = nullptr;
  const toolchain *tools = toolchain_identify(k, PLATFORM_AMD, &error);
  job *request = resolve_request(REQUEST(source, index), &k->given, &error);
  entry *made = entry_from_record(code_entry(model)->record);
  char *code = (char *)arena_copy(&made->memory, model->data, model->size);
  memcpy(code + model->size - sizeof index, &index, sizeof index);
  made->code = (bytes){code, model->size};
  require(tools && request && entry_summarise(made, request, &tools->identity, 0.05, &error),
          kiln_error_text(error));
  const double start = seconds_now();
  store_put(&k->cache, request, &tools->identity, made, (file_texts){});
  const double seconds = seconds_now() - start;
  require(!made->not_stored, made->not_stored);
  entry_release(made);
  job_release(request);
  return seconds;
}

static kiln *open_on_disk(const char *folder) {
  return kiln_open(KILN_OPTIONS(.cache_dir = folder, .memory_limit = 1), nullptr);
}

static kiln *filled_cache(const char *folder, int count) {
  kiln *k = open_on_disk(folder);
  for (int i = 0; i < count; i++) store_variant(k, i);
  kiln_close(k);
  return open_on_disk(folder);
}

static sqlite3_stmt *filled_peer(void) {
  sqlite3 *peer = nullptr;
  sqlite3_stmt *statement = nullptr;
  sqlite3_open("peer.db", &peer);
  sqlite3_exec(peer, "CREATE TABLE cache (name TEXT PRIMARY KEY, code BLOB); BEGIN", nullptr,
               nullptr, nullptr);
  sqlite3_prepare_v2(peer, "INSERT INTO cache VALUES (?, ?)", -1, &statement, nullptr);
  for (int i = 0; i < SMALL; i++) {
    sqlite3_bind_text(statement, 1, params[i], -1, SQLITE_STATIC);
    sqlite3_bind_blob(statement, 2, model->data, (int)model->size, SQLITE_STATIC);
    require(sqlite3_step(statement) == SQLITE_DONE, sqlite3_errmsg(peer));
    sqlite3_reset(statement);
  }
  sqlite3_finalize(statement);
  sqlite3_exec(peer, "COMMIT", nullptr, nullptr, nullptr);
  sqlite3_prepare_v2(peer, "SELECT code FROM cache WHERE name = ?", -1, &statement, nullptr);
  return statement;
}

static void get_by_select(const way *self, int index) {
  static void *volatile copy;
  sqlite3_bind_text(self->select, 1, params[index], -1, SQLITE_STATIC);
  require(sqlite3_step(self->select) == SQLITE_ROW, "no row");
  const bytes code = column_bytes(self->select, 0);
  require((copy = malloc(code.size)) != nullptr, "malloc");
  memcpy(copy, code.data, code.size);
  sqlite3_reset(self->select);
  free(copy);
}

static void get_by_kiln(const way *self, int index) {
  const kiln_code *code =
      kiln_compile(self->k, REQUEST(self->text ? self->text : source, index), nullptr);
  require(code && (!self->origin || code->origin == self->origin), "not the kind of hit wanted");
  kiln_code_free(code);
}

static void get_by_stat(const way *self, int index) {
  static const char *paths[HEADERS];
  (void)self, (void)index;
  for (int i = 0; i < HEADERS; i++) {
    if (!paths[i]) paths[i] = format("%s/h%d.h", getenv("CPATH"), i);
    require(file_exists(paths[i]), paths[i]);
  }
}

static double time_round(const way *self, unsigned seed, int hits) {
  const double start = seconds_now();
  for (int i = 0; i < hits; i++) {
    seed = seed * 1664525 + 1013904223;
    self->get(self, (int)((uint64_t)seed * (unsigned)self->spread >> 32));
  }
  return (seconds_now() - start) / hits;
}

static void report(const char *what, double peer, double ours, double most) {
  printf("%-52s %8.2f %8.2f %7.2f", what, 1e6 * peer, 1e6 * ours, ours / peer);
  if (most > 0) printf(" %7.2f%s", most, ours / peer <= most ? "" : "  MISSED");
  putchar('\n');
  fflush(stdout);
  met &= !(most > 0) || ours / peer <= most;
}

static void compare(const char *what, way peer, way ours, double most) {
  for (unsigned round = 0; round < ROUNDS; round++) {
    peer.seconds[round] = time_round(&peer, round, HITS);
    ours.seconds[round] = time_round(&ours, round, HITS);
  }
  report(what, median(peer.seconds, ROUNDS), median(ours.seconds, ROUNDS), most);
}

static void *hit_often(void *self) {
  time_round(self, 1, 1000 * HITS);
  return nullptr;
}

static double time_threads(way *hits, int count) {
  pthread_t threads[MOST_THREADS];
  const double start = seconds_now();
  for (int i = 0; i < count; i++) pthread_create(&threads[i], nullptr, hit_often, hits);
  for (int i = 0; i < count; i++) pthread_join(threads[i], nullptr);
  return (seconds_now() - start) / (1000.0 * (double)HITS * count);
}

static void bench_memory(sqlite3_stmt *select) {
  way hits = {get_by_kiln, SMALL, kiln_open(KILN_OPTIONS(.cache_dir = "small"), nullptr)};
  for (int i = 0; i < 2 * SMALL; i++) get_by_kiln(&hits, i % SMALL);
  hits.origin = KILN_ORIGIN_MEMORY;
  compare("hit from memory, among 1,000; beside SELECT",
          (way){get_by_select, SMALL, .select = select}, hits, 0.1);
  hits.spread = 1;
  compare("hit from memory, one entry; beside SELECT", (way){get_by_select, 1, .select = select},
          hits, 0.1);
  const int cpus = (int)pool_size(&hits.k->workers),
            threads = cpus < MOST_THREADS ? cpus : MOST_THREADS;
  double one[5], many[5];
  for (int i = 0; i < LENGTH(one); i++) {
    one[i] = time_threads(&hits, 1);
    many[i] = time_threads(&hits, threads);
  }
  report(format("the same, a hit of %d threads; beside 1 thread", threads),
         median(one, LENGTH(one)), median(many, LENGTH(one)), 0);
  report("the same, a hit of 20 threads; beside 1 thread", median(one, LENGTH(one)),
         time_threads(&hits, MOST_THREADS), 0);
  kiln_close(hits.k);
}

static void bench_headers(const char *folder) {
  const char *text = source;
  setenv("CPATH", format("%s/headers", folder), 1);
  for (int i = 0; i < HEADERS; i++) {
    write_file(format("headers/h%d.h", i), format("// %d\n", i));
    text = format("#include <h%d.h>\n%s", i, text);
  }
  // Until then their stamps prove nothing.
  sleep(4);
  const way hits = {get_by_kiln, 1, kiln_open(KILN_OPTIONS(.cache_dir = "headers-cache"), nullptr),
                    .text = text};
  compare("hit from memory, 100 headers; beside 100 stats", (way){get_by_stat, 1}, hits, 0);
  kiln_close(hits.k);
  unsetenv("CPATH");
}

// By the sum, which has the checkpoints in it.
static void bench_stores(kiln *large) {
  double small_seconds = 0, large_seconds = 0;
  enum { STORE_ROUNDS = 8 };
  for (int round = 0; round < STORE_ROUNDS; round++) {
    kiln *small = filled_cache(format("small-%d", round), SMALL - STORES / 2);
    for (int i = 0; i < STORES; i++) small_seconds += store_variant(small, SMALL + i);
    kiln_close(small);
    for (int i = 0; i < STORES; i++)
      large_seconds += store_variant(large, LARGE + round * STORES + i);
  }
  report("store at 100,000 entries; beside 1,000", small_seconds / (STORE_ROUNDS * STORES),
         large_seconds / (STORE_ROUNDS * STORES), 1.5);
}

static void bench_list(const char *folder) {

  FILE *nowhere = fopen("/dev/null", "we");
  require(nowhere, "/dev/null");
  const double start = seconds_now();

  const pid_t tool = start_program(
      KILN_LIST("sh", "-c", "\"$0\" list --cache \"$1\" | head -n 1", KILN_TOOL, folder), -1,
      fileno(nowhere), -1);
  wait_for_program(tool, nullptr);
  printf("kiln list at 100,000 entries: the first line after %.1f ms\n",
         1e3 * (seconds_now() - start));
  fclose(nowhere);
}

int main(void) {
  const char *folder = make_temporary_folder();
  require(chdir(folder) == 0, folder);
  source = read_file(SOURCE_PATH("kernels-src/saxpy.hip"), nullptr);
  for (int i = 0; i < LENGTH(params); i++) snprintf(params[i], sizeof *params, "VARIANT=%d", i);
  kiln *k = open_on_disk("model");
  kiln_error *error = nullptr;
  require((model = kiln_compile(k, REQUEST(source, 0), &error)) != nullptr, kiln_error_text(error));
  kiln_close(k);
  printf("%-52s %8s %8s %7s %7s\n", "", "peer us", "kiln us", "ratio", "at most");
  sqlite3_stmt *select = filled_peer();
  const way small = {get_by_kiln, SMALL, filled_cache("small", SMALL), .origin = KILN_ORIGIN_DISK};
  way one = small, large = small;
  one.spread = 1;
  compare("hit from disk, among 1,000; beside SELECT",
          (way){get_by_select, SMALL, .select = select}, small, 1);
  compare("hit from disk, one entry; beside SELECT", (way){get_by_select, 1, .select = select}, one,
          1);
  way writer = small;
  writer.k = filled_cache("written", SMALL);
  store_variant(writer.k, SMALL);
  compare("the same 1,000, after a store; beside SELECT",
          (way){get_by_select, SMALL, .select = select}, writer, 1);
  kiln_close(writer.k);
  bench_memory(select);
  bench_headers(folder);
  large.k = filled_cache("large", large.spread = LARGE);
  // Some systems drop pages that have been idle, and this is not to time the disk.
  RUN("cksum", "small/kiln.db", "large/kiln.db");
  compare("hit from disk, among 100,000; beside 1,000", small, large, 1.5);
  bench_list("large");
  bench_stores(large.k);
  kiln_close(small.k);
  kiln_close(large.k);
  remove_folder(folder);
  return !met;
}
