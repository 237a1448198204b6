// Drives raw-hiprtc, and lists the corpus that it and kiln are compared on.
#pragma once

#include "support/basics.h"

typedef struct peer {
  pid_t pid;
  FILE *to, *from;
  struct rusage usage; // once it has stopped
} peer;

typedef struct peer_job {
  const char *file, *target, *entry, *output; // the last two may be NULL
  const char *const *params, *const *options;
} peer_job;

// The HIPRTC library of the toolchain at `prefix`, or of the default one for NULL.
const char *find_hiprtc(const char *prefix);
// The default toolchain's. Given this in place of HIPRTC, a peer is raw-comgr.
const char *find_comgr(void);
// What a program that loads it has to be started with: nothing, or its root's own loader.
const char *const *loader_for(const char *hiprtc);
// `launcher` is a command to run it under, or NULL.
peer peer_start_under(const char *const *launcher, const char *hiprtc);
peer peer_start(const char *hiprtc);
void peer_send(peer *raw, const peer_job *job);
// Waits for the oldest job sent, and returns the seconds that HIPRTC took.
double peer_receive(peer *raw);
void peer_stop(peer *raw);

enum { CORPUS_SIZE = 5 };
// The bundled HIP kernels, in config/kernels.yaml.
extern const char *const corpus[CORPUS_SIZE];
// A variant of one as a user of raw HIPRTC would ask for it. `params` are all of the manifest's.
peer_job corpus_job(const char *kernel, const char *target, const char *const *params);
