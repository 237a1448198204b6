#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_BY_SIGNAL = 128 };

typedef struct totals {
  json_int_t hits, misses, failed, passed;
  double saved_seconds;
} totals;

static volatile pid_t program;

// The program may change its directory before it compiles.
static void pass_on_path(const char *variable, const char *path) {
  char *here = path && *path && *path != '/' ? getcwd(nullptr, 0) : nullptr, *absolute = nullptr;
  if (here && asprintf(&absolute, "%s/%s", here, path) > 0) path = absolute;
  if (path) setenv(variable, path, 1);
  free(absolute);
  free(here);
}

static bool pass_on_packs(const command *call) {
  char *joined = nullptr;
  size_t size = 0;
  FILE *out = call->packs.count ? open_memstream(&joined, &size) : nullptr;
  bool usable = true;
  for (size_t i = 0; out && usable && i < call->packs.count; i++) {
    char *path = realpath(call->packs.items[i], nullptr);
    if ((usable = path && !strchr(path, ':')))
      fprintf(out, "%s%s", i ? ":" : "", path);
    else
      fail(call, EXIT_USAGE, "cannot use the pack %s: %s", call->packs.items[i],
           path ? "its path has a colon" : strerror(errno));
    free(path);
  }
  if (out && fclose(out) == 0) setenv("KILN_PACKS", joined, 1);
  free(joined);
  return usable;
}

// AddressSanitizer refuses to start behind a preloaded library, in case that replaces malloc.
static void reassure_sanitizer(void) {
  const char *earlier = getenv("ASAN_OPTIONS");
  char *options = nullptr;
  if (asprintf(&options, "verify_asan_link_order=0:%s", earlier ? earlier : "") < 0) return;
  setenv("ASAN_OPTIONS", options, 1);
  free(options);
}

static char *find_drop_in(void) {
  char tool[PATH_MAX] = "", candidate[2 * PATH_MAX], *found = nullptr;
  const char *folder = realpath("/proc/self/exe", tool) ? dirname(tool) : ".";
  // Installed, and in the build tree.
  for (const char *const *place = KILN_LIST(KILN_BIN_TO_LIB, "../lib"); *place && !found; place++) {
    snprintf(candidate, sizeof candidate, "%s/%s/" KILN_DROP_IN, folder, *place);
    found = realpath(candidate, nullptr);
  }
  return found;
}

// It goes last, since a sanitizer's runtime has to come first.
static int preload_drop_in(const command *call) {
  char *path = find_drop_in(), *preloads = nullptr;
  const char *earlier = getenv("LD_PRELOAD");
  int status = EXIT_OK;
  if (!path)
    status = fail(call, EXIT_FAILED, KILN_DROP_IN " is not installed beside the library");
  else if (strpbrk(path, " :"))
    status = fail(call, EXIT_USAGE,
                  "the system cannot preload %s; install kiln where the path has no space or colon",
                  path);
  else if (asprintf(&preloads, "%s%s%s", earlier ? earlier : "", earlier ? ":" : "", path) < 0 ||
           setenv("LD_PRELOAD", preloads, 1) != 0)
    status = fail(call, EXIT_FAILED, "out of memory");
  free(path);
  free(preloads);
  return status;
}

static int become_program(const command *call) {
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  execvp(*call->after_dashes, call->after_dashes);
  return fail(call, EXIT_USAGE, "cannot run %s: %s", *call->after_dashes, strerror(errno));
}

// The terminal's signals reach the program by themselves.
static void relay(int number, siginfo_t *about, void *context) {
  (void)context;
  if (about->si_code != SI_KERNEL && program > 0) kill(program, number);
}

// Returns its wait status, or -1 after reporting why it did not start.
static int run_as_child(const command *call) {
  const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};
  const struct sigaction relaying = {.sa_sigaction = relay, .sa_flags = SA_SIGINFO | SA_RESTART};
  int ends[2] = {-1, -1}, cause = 0, status = 0;
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) {
    if (call->json) dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(*call->after_dashes, call->after_dashes);
    _exit(write(ends[1], &errno, sizeof errno) < 0);
  }
  if (child < 0) cause = errno;
  program = child;
  signal(SIGCHLD, SIG_DFL);
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    sigaction(numbers[i], &relaying, nullptr);
  close(ends[1]);
  const bool started = child > 0 && read(ends[0], &cause, sizeof cause) == 0;
  close(ends[0]);
  // Its workers are this process's to reap.
  for (pid_t ended = 0; ended != child && ended >= 0;) ended = wait(&status);
  program = 0;
  if (!started) fail(call, EXIT_USAGE, "cannot run %s: %s", *call->after_dashes, strerror(cause));
  return started ? status : -1;
}

static void end_by_signal(int number) {
  fflush(nullptr);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  signal(number, SIG_DFL);
  raise(number);
}

static totals add_up(FILE *report) {
  totals sum = {};
  for (char line[64]; fgets(line, sizeof line, report);) {
    const bool hit = strncmp(line, "hit ", 4) == 0;
    sum.hits += hit;
    sum.misses += strncmp(line, "miss ", 5) == 0;
    sum.failed += strncmp(line, "failed ", 7) == 0;
    sum.passed += strncmp(line, "passed ", 7) == 0;
    if (hit) sum.saved_seconds += strtod(line + 4, nullptr) / 1e6;
  }
  return sum;
}

static void print_totals(const command *call, totals sum, int status) {
  if (call->json) {
    print_json(json_pack("{si sI sI sI sI sf}", "status", status, "hits", sum.hits, "misses",
                         sum.misses, "failed", sum.failed, "passed", sum.passed, "saved_seconds",
                         sum.saved_seconds));
    return;
  }
  fprintf(stderr, "kiln: %lld hit%s, %lld miss%s, %.2f s saved", sum.hits, sum.hits == 1 ? "" : "s",
          sum.misses, sum.misses == 1 ? "" : "es", sum.saved_seconds);
  if (sum.failed) fprintf(stderr, "; %lld failed", sum.failed);
  if (sum.passed) fprintf(stderr, "; %lld left to HIPRTC (KILN_LOG=info says why)", sum.passed);
  fputc('\n', stderr);
}

static int run_and_report(const command *call) {
  const char *folder = getenv("TMPDIR");
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/kiln-exec.XXXXXX", folder && *folder ? folder : "/tmp");
  const int fd = mkostemp(path, O_CLOEXEC);
  FILE *report = fd < 0 ? nullptr : fdopen(fd, "r");
  if (!report)
    return fail(call, EXIT_FAILED, "cannot make %s: %s; set TMPDIR", path, strerror(errno));
  pass_on_path("KILN_HIPRTC_REPORT", path);
  const int ended = run_as_child(call);
  const int status = ended < 0            ? EXIT_USAGE
                     : WIFSIGNALED(ended) ? EXIT_BY_SIGNAL + WTERMSIG(ended)
                                          : WEXITSTATUS(ended);
  unlink(path);
  if (ended >= 0) print_totals(call, add_up(report), status);
  fclose(report);
  if (ended >= 0 && WIFSIGNALED(ended)) end_by_signal(WTERMSIG(ended));
  return status;
}

int run_exec(command *call) {
  bool stats = false;
  parse_arguments(call, (const flag[]){{"stats", 0, FLAG_SWITCH, &stats, nullptr,
                                        "Print the hits, misses and time saved at the end"},
                                       USE_PACKS_FLAGS(call),
                                       {}});
  if (!*call->after_dashes)
    return fail(call, EXIT_USAGE, "PROGRAM is missing; see 'kiln exec --help'");
  pass_on_path("KILN_CACHE_DIR",
               call->options.cache_dir ? call->options.cache_dir : getenv("KILN_CACHE_DIR"));
  reassure_sanitizer();
  if (call->options.strict) setenv("KILN_STRICT", "1", 1);
  const int status = pass_on_packs(call) ? preload_drop_in(call) : EXIT_USAGE;
  if (status != EXIT_OK) return status;
  return stats || call->json ? run_and_report(call) : become_program(call);
}
