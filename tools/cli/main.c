#include "cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#define COMPILER_OPTIONS "[-- COMPILER OPTION...]"

static const verb verbs[] = {
    {"compile",
     {"FILE"},
     COMPILER_OPTIONS,
     "Compile one source to a code object, through the cache",
     run_compile},
    {"prewarm",
     {"MANIFEST"},
     nullptr,
     "Compile every variant of a manifest into the cache",
     run_prewarm},
    {"run",
     {"MANIFEST", "KERNEL"},
     nullptr,
     "Launch a kernel on generated inputs, and time it",
     run_run},
    {"tune",
     {"MANIFEST", "[KERNEL]"},
     nullptr,
     "Find and store the fastest variants on a device",
     run_tune},
    {"list", {nullptr}, nullptr, "List the cache's entries", run_list},
    {"show", {"KEY"}, nullptr, "Show one entry; the start of its key is enough", run_show},
    {"diff", {"KEY", "KEY"}, nullptr, "Set two entries side by side", run_diff},
    {"stats", {nullptr}, nullptr, "Sum up the cache, its hits and its misses", run_stats},
    {"why", {"FILE"}, COMPILER_OPTIONS, "Say why a compile would hit or miss", run_why},
    {"verify", {nullptr}, nullptr, "Check the cache for damage", run_verify},
    {"prune",
     {nullptr},
     nullptr,
     "Delete the least recently used of the entries chosen",
     run_prune},
    {"remove", {"[KEY]"}, nullptr, "Delete one entry, or all that are chosen", run_remove},
    {"export", {"PACK"}, nullptr, "Write the entries chosen to a pack", run_export},
    {"import", {"PACK..."}, nullptr, "Add packs to the cache, or merge them into one", run_import},
    {"replay",
     {"[KEY]"},
     nullptr,
     "Compile entries again, for other targets or this toolchain",
     run_replay},
    {"exec",
     {nullptr},
     "-- PROGRAM [ARGUMENT]...",
     "Run a program with kiln in place of HIPRTC",
     run_exec},
    {"doctor",
     {nullptr},
     nullptr,
     "Check the toolchain and the cache, and say what to install",
     run_doctor},
    {}};

static void print_overview(FILE *stream) {
  fputs("Usage: kiln VERB [OPTION]...\n\n"
        "Compiles GPU kernels at run time, caches the code objects and launches them.\n\n",
        stream);
  for (const verb *each = verbs; each->name; each++)
    fprintf(stream, "  %-9s %s\n", each->name, each->summary);
  fputs("\n'kiln VERB --help' lists a verb's options, and 'kiln --version' gives the version.\n"
        "Exit status: 0 success, 1 the work failed, 2 invalid usage or input.\n",
        stream);
}

static void print_log(void *user, kiln_log_level level, const char *message) {
  (void)user;
  flockfile(stderr);
  fputs(level == KILN_LOG_WARNING ? "kiln: warning: " : "kiln: ", stderr);
  print_text(stderr, message);
  fputc('\n', stderr);
  funlockfile(stderr);
}

static int dispatch(command *call, const char *name) {
  for (call->verb = verbs; call->verb->name; call->verb++)
    if (strcmp(name, call->verb->name) == 0) return call->verb->run(call);
  if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
    print_overview(stdout);
  else if (strcmp(name, "--version") == 0)
    printf("kiln %s\n", kiln_version());
  else
    return fail(call, EXIT_USAGE, "unknown verb '%s'; 'kiln --help' lists them", name);
  return EXIT_OK;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    print_overview(stderr);
    return EXIT_USAGE;
  }
  // Workers are orphans. Adopting them leaves no zombie where init does not reap, as in many
  // containers, and lets `time` count their work.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  command call = {
      .argc = argc - 1, .argv = argv + 1, .options = *KILN_OPTIONS(.on_log = print_log)};
  // Known early, so that a mistake in the arguments before it is answered in JSON too.
  // What follows exec may be its program's.
  for (int i = 1; i < argc && strcmp(argv[i], "--") != 0 && strcmp(argv[1], "exec") != 0; i++)
    if (strcmp(argv[i], "--json") == 0) call.json = true;
  int status = dispatch(&call, argv[1]);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    fprintf(stderr, "kiln: cannot write the output: %s\n", strerror(errno));
    status = EXIT_FAILED;
  }
  kiln_close(call.k);
  free(call.storage);
  return status;
}
