#include "compile/worker.h"

#include "base/clock.h"
#include "base/descriptors.h"
#include "compile/resources.h"
#include "compile/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <sys/wait.h>
#include <unistd.h>

// COMgr leaks a little with each compile, so a worker is replaced after so many.
enum { JOB_LIMIT = 1000 };
// Loading can be slow from a network file system. Ending takes milliseconds.
enum { STOP_MS = 2000 };
constexpr double START_SECONDS = 300;
enum { OUTPUT_KEPT = 64 << 10 };
// For its device libraries, a prelude and a compile's files.
enum { ROOM_NEEDED = 48 << 20 };

// LLVM keeps these options in globals, and COMgr does not reset them all between compiles.
static bool has_llvm_options(const job *next) {
  EACH(option, next->options)
    if (strstr(*option, "mllvm") || text_starts(*option, "-ftime")) return true;
  return false;
}

static bool has_hung_up(const worker *self, int wait_ms) {
  struct pollfd watched = {.fd = self->link.socket};
  return poll(&watched, 1, wait_ms) > 0;
}

bool worker_has_died(const worker *self) { return self->running && has_hung_up(self, 0); }

static bool has_room(const char *folder) { return file_system_room(folder) >= ROOM_NEEDED; }

bool worker_has_lost_room(const worker *self) { return self->had_room && !has_room(self->folder); }

bool worker_suits(const worker *self, platform kind, const job *next) {
  if (!self->running || self->platform != kind || self->jobs >= JOB_LIMIT || has_hung_up(self, 0) ||
      worker_has_lost_room(self) || !toolchain_is_unchanged(&self->tools))
    return false;
  return !next || (strings_equal(self->environment, next->environment) &&
                   (!self->llvm_options.count || strings_equal(self->llvm_options, next->options)));
}

void worker_take_job(worker *self, const job *next) {
  self->jobs++;
  if (self->llvm_options.count || !has_llvm_options(next)) return;
  self->llvm_options = strings_copy(&self->memory, next->options);
  if (self->memory.failed) self->jobs = JOB_LIMIT;
}

void worker_disown(worker *self) {
  if (self->running && !descriptors_are_lost()) {
    close(self->link.socket);
    close(self->output);
  }
  arena_free(&self->memory);
  *self = (worker){};
}

void worker_stop(worker *self) {
  if (descriptors_are_lost()) worker_disown(self);
  if (!self->running) return;
  // Its keeper sees this, kills the compiler, removes the folder and exits.
  // NOLINTNEXTLINE(clang-analyzer-unix.StdCLibraryFunctions): a running worker has its socket
  shutdown(self->link.socket, SHUT_WR);
  // Orphans come back to an application that is a container's first process, or a subreaper.
  if (has_hung_up(self, STOP_MS) && self->pid > 0) waitpid(self->pid, nullptr, 0);
  if (self->folder) folder_remove(self->folder);
  worker_disown(self);
}

static const char *last_output(const worker *self, arena *memory) {
  const off_t size = lseek(self->output, 0, SEEK_END);
  char *text = arena_alloc(memory, OUTPUT_KEPT + 1);
  const off_t start = size > OUTPUT_KEPT ? size - OUTPUT_KEPT : 0;
  return text && pread(self->output, text, OUTPUT_KEPT, start) >= 0 ? text : "";
}

static bool give_up(worker *self, channel_status status, arena *memory, kiln_error **error) {
  if (status == CHANNEL_CLOSED)
    error_set(error, KILN_ERROR_CRASH, "the compiler stopped");
  else if (status == CHANNEL_TIMED_OUT)
    error_set(error, KILN_ERROR_TIMEOUT, "the compiler timed out after %g s", self->time_limit);
  else if (status == CHANNEL_CANCELLED)
    error_set(error, KILN_ERROR_CANCELLED, "cancelled");
  else
    error_set_no_memory(error);
  error_set_log(error, last_output(self, memory));
  worker_stop(self);
  return false;
}

static bool receive(worker *self, message_kind *kind, bytes *body, arena *memory,
                    kiln_error **error) {
  const channel_status status = channel_receive(&self->link, memory, kind, body);
  if (status != CHANNEL_OK) return give_up(self, status, memory, error);
  if (*kind == MESSAGE_FAILED) failure_read(*body, error);
  // That answer comes from the keeper, which has killed the compiler.
  if (kiln_error_status(*error) == KILN_ERROR_MEMORY) worker_stop(self);
  return *kind != MESSAGE_FAILED;
}

bool worker_exchange(worker *self, message_kind *kind, bytes *body, arena *memory,
                     kiln_error **error) {
  const channel_status status = channel_send(&self->link, *kind, *body);
  return status == CHANNEL_OK ? receive(self, kind, body, memory, error)
                              : give_up(self, status, memory, error);
}

void worker_set_limits(worker *self, double seconds, const atomic_bool *cancelled) {
  self->time_limit = seconds;
  self->link.deadline = clock_now() + seconds;
  self->link.cancelled = cancelled;
}

static strings command_line(arena *memory, const char *program, const toolchain_site *site) {
  strings arguments = {};
  if (site->loader) PUSH(memory, arguments, site->loader);
  strings_add_all(memory, &arguments, KILN_LIST(program, site->hiprtc, site->comgr));
  return arguments;
}

static strings full_environment(worker *self, const toolchain_site *site, strings environment,
                                uint64_t memory_limit) {
  arena *memory = &self->memory;
  self->environment = strings_copy(memory, environment);
  strings all = {};
  strings_add_all(memory, &all, self->environment.items);
  // COMgr's own files go in the worker's folder, and a compiler's own cache would repeat ours.
  strings_add_all(memory, &all, KILN_LIST("TMPDIR=.", "AMD_COMGR_CACHE=0", "CUDA_CACHE_DISABLE=1"));
  // A large compile spends a fifth of its time on page faults unless the heap is kept, in huge
  // pages.
  PUSH(memory, all,
       "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x800000:"
       "glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x10000000");
  PUSH(memory, all, arena_format(memory, "LD_LIBRARY_PATH=%s", site->library_path));
  PUSH(memory, all,
       arena_format(memory, MEMORY_LIMIT_VARIABLE "=%" PRIu64,
                    memory_limit ? memory_limit : memory_usable() / 2));
  return all;
}

// The first place with room, or else the first at all.
static bool make_folder(worker *self, kiln_error **error) {
  const char *asked = environment_value("TMPDIR");
  const char *const *parents = KILN_LIST(asked ? asked : "/tmp", "/tmp", "/var/tmp", "/dev/shm");
  for (int choosy = 1; choosy >= 0; choosy--)
    EACH_LISTED(parent, parents) {
      const char *pattern = path_join(&self->memory, path_absolute(&self->memory, *parent),
                                      WORKER_FOLDER_PREFIX "XXXXXX");
      if (!arena_check(&self->memory, error)) return false;
      if ((choosy && !has_room(*parent)) || !(self->folder = mkdtemp((char *)pattern))) continue;
      self->had_room = choosy;
      return true;
    }
  return FAIL(error, KILN_ERROR_SYSTEM, "cannot make a folder in %s: %s; set TMPDIR", parents[0],
              strerror(errno));
}

static int clear_of_standard(int fd) { return descriptor_above(fd, WORKER_SOCKET); }

static bool launch(worker *self, spawn_plan *plan, kiln_error **error) {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  self->link.socket = clear_of_standard(ends[0]);
  plan->socket = clear_of_standard(ends[1]);
  plan->output = self->output = clear_of_standard(memfd_create("kiln-output", MFD_CLOEXEC));
  self->running = true;
  if (self->link.socket < 0 || plan->socket < 0 || fcntl(self->output, F_SETFL, O_APPEND) != 0)
    error_set(error, KILN_ERROR_SYSTEM, "cannot connect to a worker: %s", strerror(errno));
  if (!*error && make_folder(self, error)) {
    plan->folder = self->folder;
    spawn_detached(plan, &self->pid, error);
  }
  close(plan->socket);
  return !*error;
}

static bool read_greeting(worker *self, const char *program, kiln_error **error) {
  message_kind kind = MESSAGE_FAILED;
  bytes body;
  arena incoming = {};
  greeting hello = {};
  if (receive(self, &kind, &body, &incoming, error)) {
    body.data = arena_copy(&self->memory, body.data, body.size);
    codec io = codec_reader(body, &self->memory);
    if (arena_check(&self->memory, error)) greeting_codec(&io, &hello);
    if (kind != MESSAGE_HELLO || !codec_finished(&io) || hello.version != PROTOCOL_VERSION)
      error_set(error, KILN_ERROR_SYSTEM, "%s is from another version of kiln", program);
    self->tools = hello.tools;
  }
  arena_free(&incoming);
  return !*error;
}

bool worker_start(worker *self, const char *program, const toolchain_site *site,
                  strings environment, uint64_t memory_limit, const atomic_bool *cancelled,
                  kiln_error **error) {
  worker_stop(self);
  self->platform = site->comgr ? PLATFORM_AMD : PLATFORM_NVIDIA;
  spawn_plan plan = {.arguments = command_line(&self->memory, program, site).items,
                     .environment = full_environment(self, site, environment, memory_limit).items};
  worker_set_limits(self, START_SECONDS, cancelled);
  // Under a root's own loader, a missing program would pass for a crash.
  if (!file_exists(program))
    error_set(error, KILN_ERROR_SYSTEM, "cannot start %s: %s", program, strerror(errno));
  if (!*error && launch(self, &plan, error) && read_greeting(self, program, error)) return true;
  worker_stop(self);
  worker_disown(self);
  return false;
}
