// The fleet's cache, on a Redis server of the test's own.
#include "support/server.h"
#include "support/tool.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define PASSWORD "s3cret"
#define ASSEMBLY(value)                                                                            \
  KILN_REQUEST(.text = "v_mov_b32 v0, VALUE\n", .name = "k.s",                                     \
               .params = KILN_LIST(format("VALUE=%d", value)))

static server redis;

const char *what_else_is_missing(void) {
  return has_redis() || getenv("KILN_TEST_EVERYTHING") ? nullptr : "redis-server is not installed";
}

static void start_fleet(const char *const *settings) {
  redis = start_redis(0, settings);
  use_remote("", redis.port);
}

static const char *ask_server(const char *command) {
  return RUN("sh", "-c", format("redis-cli -h 127.0.0.1 -p %d %s", redis.port, command)).out;
}

static const char *new_cache(void) {
  static int count;
  return format("cache-%d", count++);
}

static kiln_origin origin_on_new_machine(int value) {
  reopen(KILN_OPTIONS(.cache_dir = new_cache()));
  const kiln_code *code = compiled(ASSEMBLY(value));
  ck_assert(code_has_constant(code, (uint32_t)value));
  return code->origin;
}

static uint64_t faults(kiln_fault fault) { return stats().own_usage.faults[fault]; }

START_TEST(one_machines_compile_is_anothers_hit_unless_its_headers_differ) {
  start_fleet(nullptr);
  write_file("k.hip", "#include \"v.h\"\n// a trade secret\n" STORE_VALUE);
  const char *const steps[][2] = {
      {"1", "compiled"}, {"1", "remote"}, {"2", "compiled"}, {"1", "remote"}};
  for (int i = 0; i < LENGTH(steps); i++) {
    write_file("v.h", format("#define VALUE %s\n", steps[i][0]));
    setenv("KILN_CACHE_DIR", new_cache(), 1);
    ck_assert_str_eq(
        text_at(json_from(KILN("compile", "k.hip", "-t", "gfx90a", "--json"), 0), "origin"),
        steps[i][1]);
    write_file("site.key", "\xEF\xBB\xBFthe key of this site\r\n\r\n");
  }
  json_t *again = json_from(KILN("compile", "k.hip", "-t", "gfx90a", "--json"), 0);
  ck_assert_str_eq(text_at(again, "origin"), "cache");
  assert_contains(KILN("show", text_at(again, "key"), "--source").out, "trade secret");
  assert_contains(KILN("stats").out, "1 from remote");
  assert_contains(KILN("doctor").out, format("127.0.0.1:%d", redis.port));
  ck_assert_str_eq(ask_server("dbsize"), "1\n");
  ask_server("config set rdbcompression no");
  ask_server("save");
  ck_assert_int_eq(RUN("grep", "-q", "trade secret", "dump.rdb").status, 1);
}
END_TEST

static void write_family(int count, int batch) {
  const char *values = "1";
  for (int i = 2; i <= count; i++) values = format("%s, %d", values, i);
  write_file("k.hip", "template <int N> __global__ void k(int *out) { *out = N; }\n");
  write_file("m.yaml", format("targets: [gfx90a]\nkernels:\n  k:\n    source: k.hip\n    entry: "
                              "k<{N}>\n    batch: %d\n    tune: {N: [%s]}\n",
                              batch, values));
}

static const struct {
  int clients, batch;
} fleets[] = {{32, 1}, {4, 10}};

START_TEST(clients_with_separate_caches_compile_each_kernel_once) {
  enum { KERNELS = 50 };
  pid_t clients[32] = {};
  json_int_t compiles = 0;
  start_fleet(nullptr);
  write_family(KERNELS, fleets[_i].batch);
  // Each has identified its toolchain before, or these few CPUs would starve the server.
  KILN("doctor");
  for (int i = 0; i < fleets[_i].clients; i++) RUN("cp", "-r", "cache", format("cache-%d", i));
  for (int i = 0; i < fleets[_i].clients; i++) {
    const int out = open(format("%d.json", i), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    clients[i] = start_program(KILN_LIST("nice", KILN_TOOL, "prewarm", "m.yaml", "--json",
                                         "--cache", format("cache-%d", i)),
                               -1, out, -1);
    close(out);
  }
  for (int i = 0; i < fleets[_i].clients; i++) {
    const int status = wait_for_program(clients[i], nullptr);
    json_t *counts = json_from((outcome){status, read_file(format("%d.json", i), nullptr), ""}, 0);
    ck_assert_int_eq(number_at(counts, "compiled") + number_at(counts, "cached"), KERNELS);
    compiles += number_at(counts, "compiled");
  }
  ck_assert_int_eq(compiles, KERNELS);
}
END_TEST

// Or a client that looked in between would find that one, and lease the rest under another name.
START_TEST(the_variant_that_names_a_batchs_lease_is_sent_last) {
  start_fleet(KILN_LIST("slowlog-log-slower-than 0"));
  write_family(3, 3);
  ck_assert_int_eq(KILN("prewarm", "m.yaml").status, 0);
#define LATEST_KEY(prefix) "--no-raw slowlog get 100 | grep -oPm1 '" prefix "\\K[0-9a-f]{8,}'"
  const char *leased = ask_server(LATEST_KEY("kiln:1:lease:"));
  ck_assert_str_ne(leased, "");
  ck_assert_str_eq(ask_server(LATEST_KEY("kiln:1:")), leased);
}
END_TEST

START_TEST(a_lease_lasts_while_its_holder_compiles_and_lapses_when_it_dies) {
  start_fleet(nullptr);
  write_file("k.s", ".include \"pause\"\nv_mov_b32 v0, 1000\n");
  ck_assert_int_eq(mkfifo("pause", 0600), 0);
  const pid_t holder = start_program(
      KILN_LIST(KILN_TOOL, "compile", "k.s", "-t", "gfx90a", "--cache", new_cache()), -1, -1, -1);
  FILE *pause = fopen("pause", "we");
  require(pause, "pause");
  ck_assert_int_eq(unlink("pause"), 0);
  write_file("pause", "");
  kiln_task *waiting =
      kiln_compile_async(handle(), KILN_REQUEST(.file = "k.s", .target = "gfx90a"), nullptr);
  sleep(6);
  ck_assert(!kiln_task_done(waiting));
  kill(holder, SIGKILL);
  const kiln_code *code = kiln_task_wait(waiting, nullptr);
  ck_assert(code && code_has_constant(code, 1000));
  kiln_code_free(code);
  fclose(pause);
}
END_TEST

#define FOR_EACH_KEY(script) "eval \"local k = redis.call('keys', '*'); " script "\" 0"
static const char *const forgeries[] = {
    FOR_EACH_KEY("for _, n in ipairs(k) do local v = redis.call('lpop', n); redis.call('lpush', n, "
                 "v:sub(1, 999) .. 'x' .. v:sub(1001)) end"),
    FOR_EACH_KEY("redis.call('rename', k[1], 't'); redis.call('rename', k[2], k[1]); "
                 "redis.call('rename', 't', k[2])"),
    FOR_EACH_KEY("for _, n in ipairs(k) do redis.call('lset', n, 0, 'short') end"),
    "ping && echo the key of another site > site.key"};

START_TEST(an_entry_that_fails_its_signature_is_never_loaded) {
  start_fleet(nullptr);
  compiled(ASSEMBLY(1000));
  compiled(ASSEMBLY(2000));
  assert_lacks(ask_server(forgeries[_i]), "ERR");
  ck_assert_int_eq(origin_on_new_machine(1000), KILN_ORIGIN_COMPILED);
  ck_assert_uint_gt(faults(KILN_FAULT_BAD_SIGNATURE), 0);
  ck_assert_int_eq(origin_on_new_machine(1000), KILN_ORIGIN_REMOTE);
}
END_TEST

static void assert_password_hidden(const char *expected) {
  setenv("KILN_LOG", "debug", 1);
  setenv("KILN_CACHE_DIR", new_cache(), 1);
  write_file("k.s", "s_endpgm\n");
  const outcome runs[] = {KILN("compile", "k.s", "-t", "gfx90a", "--json"), KILN("doctor"),
                          KILN("doctor", "--json"), KILN("stats"),
                          RUN("grep", "-ra", PASSWORD, getenv("KILN_CACHE_DIR"))};
  ck_assert_int_eq(runs[0].status, 0);
  assert_contains(format("%s%s", runs[0].out, runs[0].err), expected);
  for (int i = 0; i < LENGTH(runs); i++)
    assert_lacks(format("%s%s", runs[i].out, runs[i].err), PASSWORD);
}

START_TEST(a_password_is_used_and_shown_nowhere) {
  start_fleet(
      KILN_LIST(("requirepass " PASSWORD), ("user reader on >" PASSWORD "@2 ~* +@read +select")));
  assert_password_hidden("NOAUTH");
  use_remote(":" PASSWORD "-wrong@", redis.port);
  assert_password_hidden("refuses the user name or the password");
  use_remote(":" PASSWORD "@", redis.port);
  assert_password_hidden("\"compiled\"");
  use_remote("reader:" PASSWORD "%402@", redis.port);
  assert_password_hidden("\"remote\"");
  setenv("KILN_REMOTE", format("%s/1", getenv("KILN_REMOTE")), 1);
  assert_password_hidden("NOPERM");
  unsetenv("KILN_REMOTE_KEY_FILE");
  assert_password_hidden("KILN_REMOTE_KEY_FILE is not set");
  setenv("KILN_REMOTE", "redis://me:" PASSWORD, 1);
  assert_password_hidden("the remote is not used");
  stop_server(redis);
  start_fleet(KILN_LIST("rename-command AUTH \"\""));
  use_remote(":" PASSWORD "@", redis.port);
  assert_password_hidden("refuses");
  stop_server(redis);
  start_fleet(nullptr);
  use_remote(":" PASSWORD "@", redis.port);
  assert_password_hidden("it has no password");
}
END_TEST

static void assert_one_fault_for_many_misses(void) {
  reopen(KILN_OPTIONS(.cache_dir = new_cache()));
  for (int value = 3000; value < 3005; value++)
    ck_assert(code_has_constant(compiled(ASSEMBLY(value)), (uint32_t)value));
  ck_assert_uint_eq(faults(KILN_FAULT_REMOTE), 1);
}

START_TEST(a_stuck_or_dead_server_costs_one_fault_and_is_tried_again_later) {
  start_fleet(nullptr);
  kill(redis.pid, SIGSTOP);
  assert_one_fault_for_many_misses();
  stop_server(redis);
  assert_one_fault_for_many_misses();
  redis = start_redis(redis.port, nullptr);
  sleep(10);
  compiled(ASSEMBLY(1000));
  ck_assert_str_eq(ask_server("dbsize"), "1\n");
  ask_server("client kill type normal");
  compiled(ASSEMBLY(2000));
  ck_assert_str_eq(ask_server("dbsize"), "2\n");
  ck_assert_uint_eq(faults(KILN_FAULT_REMOTE), 1);
}
END_TEST

START_TEST(a_full_server_still_serves_hits) {
  start_fleet(nullptr);
  compiled(ASSEMBLY(1000));
  ask_server("config set maxmemory 1");
  assert_one_fault_for_many_misses();
  ck_assert_int_eq(compiled(ASSEMBLY(1000))->origin, KILN_ORIGIN_REMOTE);
}
END_TEST

static const char *const nonsense[][2] = {{"*1\r\n$100000\r\n", "no answer in time"},
                                          {"HTTP/1.1 400 Bad Request\r\n", "does not speak"},
                                          {"*1\r\n*1\r\n*1\r\n", "too large"}};

START_TEST(a_server_that_drips_or_talks_nonsense_costs_one_fault) {
  int port = 0;
  const int listener = listen_on_loopback(&port);
  const pid_t dripper = fork();
  for (int client; !dripper && (client = accept(listener, nullptr, nullptr)) >= 0; close(client))
    for (const char *text = nonsense[_i][0]; send(client, text, strlen(text), MSG_NOSIGNAL) > 0;
         text = "x")
      usleep(100000);
  if (!dripper) _exit(0);
  use_remote("", port);
  write_file("k.s", "s_endpgm\n");
  assert_contains(KILN("compile", "k.s", "-t", "gfx90a").err, nonsense[_i][1]);
  assert_one_fault_for_many_misses();
  stop_server((server){dripper});
}
END_TEST

START_TEST(both_sides_of_a_fork_use_it) {
  start_fleet(nullptr);
  compiled(ASSEMBLY(1000));
  const pid_t child = check_fork();
  for (int i = 0; i < 10; i++) compiled(ASSEMBLY(2000 + 2 * i + !child));
  ck_assert_uint_eq(faults(KILN_FAULT_REMOTE), 0);
  if (!child) _exit(0);
  ck_assert_int_eq(wait_for_program(child, nullptr), 0);
  ck_assert_str_eq(ask_server("dbsize"), "21\n");
}
END_TEST

void tests(TCase *all) {
  ADD(one_machines_compile_is_anothers_hit_unless_its_headers_differ);
  ADD_FOR_EACH(clients_with_separate_caches_compile_each_kernel_once, fleets);
  ADD(the_variant_that_names_a_batchs_lease_is_sent_last);
  ADD(a_lease_lasts_while_its_holder_compiles_and_lapses_when_it_dies);
  ADD_FOR_EACH(an_entry_that_fails_its_signature_is_never_loaded, forgeries);
  ADD(a_password_is_used_and_shown_nowhere);
  ADD(a_stuck_or_dead_server_costs_one_fault_and_is_tried_again_later);
  ADD(a_full_server_still_serves_hits);
  ADD_FOR_EACH(a_server_that_drips_or_talks_nonsense_costs_one_fault, nonsense);
  ADD(both_sides_of_a_fork_use_it);
}
