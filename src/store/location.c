#include "store/location.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"

#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#define DATABASE_NAME "kiln.db"

// New network file systems appear more often than local ones, and taking a local one for the other
// costs only speed.
static bool is_on_network(const char *folder) {
  enum { ZFS = 0x2fc12fc1, JFS = 0x3153464a };
  static const uint32_t local[] = {EXT4_SUPER_MAGIC,
                                   XFS_SUPER_MAGIC,
                                   BTRFS_SUPER_MAGIC,
                                   TMPFS_MAGIC,
                                   RAMFS_MAGIC,
                                   OVERLAYFS_SUPER_MAGIC,
                                   F2FS_SUPER_MAGIC,
                                   ECRYPTFS_SUPER_MAGIC,
                                   REISERFS_SUPER_MAGIC,
                                   ZFS,
                                   JFS,
                                   0xca451a4e /* bcachefs */};
  struct statfs found;
  if (statfs(folder, &found) != 0) return false;
  for (size_t i = 0; i < COUNT_OF(local); i++)
    if ((uint32_t)found.f_type == local[i]) return false;
  return true;
}

// The name alone is not enough: many machines are called localhost.
static const char *name_of_machine(arena *memory) {
  struct utsname system = {};
  uname(&system);
  for (char *c = system.nodename; *c; c++)
    if (!identifier_char(*c) && *c != '-' && *c != '.') *c = '_';
  const char *id = file_text_or_empty(memory, "/etc/machine-id");
  const digest hash = digest_of((bytes){id, strlen(id)});
  const digest_name name = digest_to_name(&hash);
  return arena_format(memory, "%s-%.8s", system.nodename, name.text);
}

// Makes "STEM-UID" in a place that others can write to, and checks that none of them was first.
static const char *own_folder(arena *memory, const char *stem, kiln_error **error) {
  const char *folder = arena_format(memory, "%s-%u", stem, geteuid());
  struct stat status;
  if (!folder_create(folder, error)) return nullptr;
  if (lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
      !(status.st_mode & (S_IWGRP | S_IWOTH)))
    return folder;
  error_set(error, KILN_ERROR_SYSTEM, "%s is not a private folder of this user's", folder);
  return nullptr;
}

static const char *temporary_folder(arena *memory, const char *parent) {
  kiln_error *error = nullptr;
  const char *folder = own_folder(
      memory, path_join(memory, path_absolute(memory, parent ? parent : "/tmp"), "kiln"), &error);
  kiln_error_clear(&error);
  return folder;
}

// A cache holds code that will run and sources that may be secret, so users do not share one by
// accident. One that its owner has made readable, in a place of their own, still serves hits.
static const char *folder_for_user(arena *memory, const char *folder, kiln_error **error) {
  struct stat status, database, parent;
  if (!folder_create(folder, error) || !file_status(folder, &status)) return nullptr;
  const bool ours = status.st_uid == geteuid();
  if (status.st_mode & (S_IWGRP | S_IWOTH) && access(folder, W_OK) == 0) {
    const bool taken = lstat(path_join(memory, folder, DATABASE_NAME), &database) == 0;
    return (taken ? database.st_uid == geteuid() : ours)
               ? folder
               : own_folder(memory, path_join(memory, folder, "kiln"), error);
  }
  const bool anybody_could_have_made_it =
      !ours && status.st_uid != 0 && file_status(path_folder(memory, folder), &parent) &&
      parent.st_mode & S_IWOTH && parent.st_dev == status.st_dev;
  return anybody_could_have_made_it ? own_folder(memory, folder, error) : folder;
}

static const char *default_folder(arena *memory) {
  const char *caches = environment_value("XDG_CACHE_HOME"), *home = environment_value("HOME");
  // The XDG specification has relative paths ignored.
  if (caches && *caches == '/') return path_join(memory, caches, "kiln");
  return home ? path_join(memory, home, ".cache/kiln") : nullptr;
}

static void choose_folder(arena *memory, const char *asked, location *found) {
  kiln_error *error = nullptr;
  const char *wanted = asked ? asked : default_folder(memory);
  if (wanted) {
    char *folder = (char *)path_absolute(memory, wanted);
    for (size_t size = strlen(folder); size > 1 && folder[size - 1] == '/';) folder[--size] = '\0';
    found->folder = folder_for_user(memory, folder, &error);
  }
  if (found->folder) return;
  if (!asked) found->folder = temporary_folder(memory, environment_value("TMPDIR"));
  found->problem = arena_format(memory, "%s; %s%s",
                                error    ? kiln_error_text(error)
                                : wanted ? "the cache's folder cannot be reached"
                                         : "HOME is not set",
                                found->folder ? "the cache is in "
                                              : "there is no cache on disk. Set KILN_CACHE_DIR",
                                found->folder ? found->folder : "");
  kiln_error_clear(&error);
}

// Each process of a job may have a TMPDIR of its own, and they have to meet.
static const char *locks_elsewhere(arena *memory, const char *cache_folder) {
  const char *folder = temporary_folder(memory, nullptr);
  if (!folder) folder = temporary_folder(memory, "/dev/shm");
  const digest hash = digest_of((bytes){cache_folder, strlen(cache_folder)});
  const digest_name name = digest_to_name(&hash);
  return folder ? arena_format(memory, "%s/%.16s.lock", folder, name.text) : nullptr;
}

location location_find(arena *memory, const char *asked) {
  location found = {.format = &cache_schema};
  struct stat status = {};
  choose_folder(memory, asked && *asked ? asked : environment_value("KILN_CACHE_DIR"), &found);
  if (!found.folder) return found;
  file_status(found.folder, &status);
  found.owner = status.st_uid;
  found.on_network = is_on_network(found.folder);
  const bool writable = access(found.folder, W_OK) == 0;
  const char *stem = path_join(memory, found.folder, "kiln");
  if (found.on_network) {
    const char *own = arena_format(memory, "%s-%s", stem, name_of_machine(memory));
    found.seed = path_join(memory, found.folder, DATABASE_NAME);
    if (writable || file_exists(arena_format(memory, "%s.db", own))) stem = own;
  }
  found.database = arena_format(memory, "%s.db", stem);
  found.usage = arena_format(memory, "%s.usage", stem);
  found.locks = writable && !found.on_network ? arena_format(memory, "%s.lock", stem)
                                              : locks_elsewhere(memory, found.folder);
  return found;
}

location location_of_pack(arena *memory, const char *path, location_kind kind) {
  path = path_absolute(memory, path);
  return (location){kind, path_folder(memory, path), path};
}

const char *location_noun(const location *place) {
  return place->kind != LOCATION_CACHE     ? "pack"
         : place->format == &tuning_schema ? "file of tuning results"
                                           : "cache";
}

static const char *tuning_beside(arena *memory, const char *database) {
  return database ? arena_format(memory, "%.*s.tuning", (int)(strlen(database) - strlen(".db")),
                                 database)
                  : nullptr;
}

location location_of_tuning(arena *memory, location of_cache) {
  if (of_cache.kind != LOCATION_CACHE) return of_cache;
  of_cache.format = &tuning_schema;
  of_cache.database = tuning_beside(memory, of_cache.database);
  of_cache.seed = tuning_beside(memory, of_cache.seed);
  return of_cache;
}
