#include "support/peer.h"

#include <fcntl.h>
#include <gnu/lib-names.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

const char *const corpus[CORPUS_SIZE] = {"saxpy", "reduce", "transpose", "softmax", "gemm"};

static const char *find_library(const char *prefix, const char *name, const char *other_name) {
  kiln *k = kiln_open(KILN_OPTIONS(.rocm = prefix), nullptr);
  const kiln_setup *setup = kiln_get_setup(k, nullptr);
  require(setup != nullptr, "kiln does not open");
  const char *found = nullptr;
  for (const char *const *path = setup->libraries; *path && !found; path++)
    if (strstr(*path, name) || strstr(*path, other_name)) found = format("%s", *path);
  kiln_setup_free(setup);
  kiln_close(k);
  return found;
}

const char *find_hiprtc(const char *prefix) {
  return find_library(prefix, "/libhiprtc.so", "/libamdhip64.so");
}

const char *find_comgr(void) { return find_library(nullptr, "/libamd_comgr.so", "/libamd_comgr-"); }

const char *const *loader_for(const char *hiprtc) {
  const char *folder = dirname(format("%s", hiprtc)), *loader = format("%s/" LD_SO, folder);
  const bool foreign = access(loader, X_OK) == 0 && strncmp(folder, "/usr/lib", 8) != 0;
  return foreign ? concatenated(KILN_LIST(loader, "--library-path", folder), nullptr) : nullptr;
}

peer peer_start_under(const char *const *launcher, const char *hiprtc) {
  int to[2], from[2];
  require(pipe2(to, O_CLOEXEC) == 0 && pipe2(from, O_CLOEXEC) == 0, "pipe");
  const pid_t pid = start_program(
      concatenated(
          concatenated(launcher, loader_for(hiprtc)),
          KILN_LIST(strstr(hiprtc, "/libamd_comgr") ? KILN_RAW_COMGR : KILN_RAW_HIPRTC, hiprtc)),
      to[0], from[1], -1);
  close(to[0]);
  close(from[1]);
  return (peer){pid, fdopen(to[1], "w"), fdopen(from[0], "r")};
}

peer peer_start(const char *hiprtc) { return peer_start_under(nullptr, hiprtc); }

void peer_send(peer *raw, const peer_job *job) {
  fprintf(raw->to, "%s\t%s\t%s\t--offload-arch=%s\t-I%s", job->file,
          job->output ? job->output : "-", job->entry ? job->entry : "-", job->target,
          dirname(format("%s", job->file)));
  // T is gemm's template argument; as a macro it would break HIPRTC's header.
  for (const char *const *param = job->params; param && *param; param++)
    if (strncmp(*param, "T=", 2) != 0) fprintf(raw->to, "\t-D%s", *param);
  for (const char *const *option = job->options; option && *option; option++)
    fprintf(raw->to, "\t%s", *option);
  fputc('\n', raw->to);
  fflush(raw->to);
}

double peer_receive(peer *raw) {
  char line[64];
  require(fgets(line, sizeof line, raw->from) != nullptr, "raw HIPRTC failed");
  return strtod(line, nullptr);
}

void peer_stop(peer *raw) {
  fclose(raw->to);
  require(wait_for_program(raw->pid, &raw->usage) == 0, "raw HIPRTC failed");
  fclose(raw->from);
}

static const char *value_of(const char *const *params, const char *lead) {
  while (*params && strncmp(*params, lead, strlen(lead)) != 0) params++;
  require(*params != nullptr, lead);
  return *params + strlen(lead);
}

peer_job corpus_job(const char *kernel, const char *target, const char *const *params) {
  peer_job job = {.file = format(SOURCE_PATH("kernels-src/%s.hip"), kernel),
                  .target = target,
                  .params = params};
  if (strcmp(kernel, "gemm") == 0)
    job.entry = format("gemm<%s, %s>", value_of(params, "T="), value_of(params, "TILE="));
  return job;
}
