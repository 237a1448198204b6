// A forked child can use kiln, whatever another thread of its parent was doing.
#include "support/compiling.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

START_TEST(both_sides_of_a_fork_hit_and_compile) {
  assert_next_request_works(1000);
  const pid_t child = check_fork();
  assert_next_request_works(1000);
  assert_next_request_works(child ? 2000 : 3000);
  ck_assert_uint_eq(stats().compiles, 2);
  if (!child) {
    kiln_close(handle());
    _exit(0);
  }
  ck_assert_int_eq(wait_for_program(child, nullptr), 0);
  assert_next_request_works(3000);
  ck_assert_uint_eq(stats().disk_hits, 1);
}
END_TEST

static bool open_and_read(kiln *unused) {
  (void)unused;
  kiln *k = kiln_open(nullptr, nullptr);
  const bool read = kiln_get_stats(k, &(kiln_stats){.struct_size = sizeof(kiln_stats)}, nullptr);
  kiln_close(k);
  return read;
}

static bool write_a_pack(kiln *k) {
  return kiln_export(k, nullptr, "written.pack", true, nullptr) == 1;
}

static bool import_a_pack(kiln *k) {
  kiln_error *error = nullptr;
  kiln_import(k, KILN_LIST("given.pack"), nullptr, &error);
  return !error;
}

static bool replay_a_pack(kiln *k) {
  const kiln_prewarm_options options = {sizeof options};
  return kiln_replay(k, nullptr, "given.pack", &options, nullptr).cached == 1;
}

static bool repair(kiln *k) {
  return kiln_verify(k, &(kiln_verify_options){sizeof(kiln_verify_options), true}, nullptr).entries;
}

static bool (*const activities[])(kiln *k) = {open_and_read, write_a_pack, import_a_pack,
                                              replay_a_pack, repair};

typedef struct background {
  bool (*activity)(kiln *k);
  kiln *k;
  atomic_bool stop;
  bool failed;
} background;

static void *repeat(void *user) {
  background *self = user;
  while (!self->stop) self->failed |= !self->activity(self->k);
  return nullptr;
}

START_TEST(a_child_finds_nothing_locked) {
  COMPILED(.text = "s_endpgm\n", .language = KILN_LANGUAGE_ASSEMBLY);
  background other = {activities[_i], handle()};
  pthread_t thread;
  ck_assert_uint_eq(kiln_export(other.k, nullptr, "given.pack", true, nullptr), 1);
  ck_assert_int_eq(pthread_create(&thread, nullptr, repeat, &other), 0);
  for (int i = 0; i < 300; i++) {
    usleep(random_below(500));
    const pid_t child = fork();
    if (!child) {
      alarm(60);
      _exit(!open_and_read(nullptr) || !import_a_pack(other.k));
    }
    ck_assert_int_eq(wait_for_program(child, nullptr), 0);
  }
  other.stop = true;
  pthread_join(thread, nullptr);
  ck_assert(!other.failed);
}
END_TEST

void tests(TCase *all) {
  ADD(both_sides_of_a_fork_hit_and_compile);
  if (!strstr(KILN_SANITIZE_FLAG, "address"))
    ADD_FOR_EACH(a_child_finds_nothing_locked, activities);
  else
    fputs("a_child_finds_nothing_locked: skipped: it needs a build without sanitizers\n", stderr);
}
