#include "support/storing.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/utsname.h>
#include <unistd.h>

static long file_system = EXT4_SUPER_MAGIC;
static const char *machine = "node1";

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): these stand in for the system's
int statfs(const char *path, struct statfs *found) {
  (void)path;
  *found = (struct statfs){.f_type = file_system};
  return 0;
}

int uname(struct utsname *system) {
  snprintf(system->nodename, sizeof system->nodename, "%s", machine);
  return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// NFS, Lustre, GPFS, BeeGFS, Ceph, FUSE, and one not yet invented.
static const long networks[] = {0x6969,     0x0bd00bd0, 0x47504653, 0x19830326,
                                0x00c36400, 0x65735546, 0x1234};

START_TEST(on_a_network_each_machine_has_its_own_file_and_maps_nothing) {
  open_store(1);
  if (_i % 2)
    put_and_be_killed(numbered(0), "from before");
  else
    put(numbered(0), "from before", nullptr);
  file_system = networks[_i];
  open_store(1);
  RUN("cp", "cache/kiln.db", "before");
  ck_assert(put(numbered(1), "A", nullptr));
  ck_assert_str_eq(find(numbered(0), &tools), "from before from disk");
  assert_lacks(read_file("/proc/self/maps", nullptr), "/cache/");
  assert_lacks(RUN("sh", "-c", "ls cache/kiln-*").out, ".db-");
  assert_lacks(cache.disk.place.locks, "/cache/");
  assert_contains(cache.disk.place.database, "/kiln-node1-");
  machine = "node/2";
  open_store(1);
  ck_assert_str_eq(find(numbered(1), &tools), "miss");
  assert_contains(cache.disk.place.database, "/kiln-node_2-");
  ck_assert_int_eq(RUN("cmp", "cache/kiln.db", "before").status, 0);
  ck_assert_str_eq(warnings, "");
}
END_TEST

static void assert_private(const char *folder) {
  struct stat status;
  ck_assert_str_eq(cache.disk.place.folder, folder);
  ck_assert(stat(folder, &status) == 0 && (status.st_mode & 0777) == 0700 &&
            status.st_uid == geteuid());
  ck_assert(put(numbered(1), "A", nullptr));
}

static const char *temporary_cache(void) {
  EACH_TEXT(variable, "KILN_CACHE_DIR", "XDG_CACHE_HOME", "HOME") unsetenv(*variable);
  return format("%s/kiln-%u", getenv("TMPDIR"), geteuid());
}

START_TEST(without_a_home_the_cache_is_a_private_temporary_folder) {
  const char *folder = temporary_cache();
  if (_i) setenv("HOME", "/dev/null", 1);
  open_store(1);
  assert_private(folder);
  assert_fault(KILN_FAULT_NO_FOLDER, _i ? "cannot create /dev/null" : "HOME is not set");
}
END_TEST

START_TEST(a_folder_that_another_has_laid_in_wait_is_not_used) {
  ck_assert(mkdir("theirs", 0700) == 0 && symlink("../theirs", temporary_cache()) == 0);
  open_store(0);
  ck_assert(!put(numbered(1), "A", nullptr));
  ck_assert_str_eq(find(numbered(1), &tools), "A from memory");
  assert_fault(KILN_FAULT_NO_FOLDER, "no cache on disk");
  ck_assert_str_eq(RUN("ls", "theirs").out, "");
}
END_TEST

static void become(uid_t user) {
  store_free(&cache);
  memset(&cache, 0, sizeof cache);
  ck_assert(seteuid(0) == 0 && setresuid(user, user, 0) == 0);
}

static const char *const shared_caches[][3] = {
    {"shared", "shared/kiln-60001", "shared/kiln-60002"},
    {"shared/cache", "shared/cache", "shared/cache-60002"}};

START_TEST(users_who_name_one_temporary_folder_get_one_each) {
  const char *here = path_working_directory(test_memory);
  RUN("sh", "-c", "chmod a+rx . .. && mkdir -m 1777 shared");
  setenv("KILN_CACHE_DIR", shared_caches[_i][0], 1);
  for (uid_t user = 1; user <= 2; user++) {
    become(60000 + user);
    open_store(1);
    ck_assert_str_eq(find(numbered(1), &tools), "miss");
    assert_private(format("%s/%s", here, shared_caches[_i][user]));
  }
  become(0);
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(on_a_network_each_machine_has_its_own_file_and_maps_nothing, networks);
  tcase_add_loop_test(all, without_a_home_the_cache_is_a_private_temporary_folder, 0, 2);
  ADD(a_folder_that_another_has_laid_in_wait_is_not_used);
  if (getuid() == 0)
    ADD_FOR_EACH(users_who_name_one_temporary_folder_get_one_each, shared_caches);
  else
    fputs("users_who_name_one_temporary_folder_get_one_each: skipped: it needs root\n", stderr);
}
