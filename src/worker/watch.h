// Records what a compile depends on outside its job: the files that it read, and those that it
// looked for in vain. A dependency file from the compiler would have only the first kind, and
// nothing for assembly.
#pragma once

#include "model/protocol.h"

#define USES_CLOCK "it uses __DATE__, __TIME__ or __TIMESTAMP__"

typedef enum lookup_kind { LOOKUP_STATUS, LOOKUP_OPEN, LOOKUP_LIST } lookup_kind;

typedef struct watch {
  job *request;
  bool in_source, used_system_headers;
  const char *unkeepable;
  struct sighting *seen;
  struct watch *outer; // is paused meanwhile
} watch;

// What is recorded lives in the job's arena.
void watch_begin(watch *state, job *request);
// Gives the inputs, sorted, and the texts of the user's. Returns why the result must not be kept,
// or "".
const char *watch_end(inputs *found, file_texts *texts);
// Records a prelude's inputs as if they had been read. Fails, with none recorded, if one differs.
bool watch_adopt(inputs needed);

// Whether any of the user's files that have been read so far passes the test.
bool watch_any_text(bool (*test)(bytes text));

// Each of COMgr's actions starts with clang's driver probing the system, which mostly does not
// matter. What is looked up once the source is open does.
void watch_action_starts(void);
void watch_source_starts(void);
// Whether a lookup comes from the source or the options, rather than from that probing.
bool watch_is_for_job(const char *path);
// `real` is where `path` leads, or NULL for nowhere.
void watch_lookup(const char *path, const char *real, lookup_kind kind);
void watch_clock_read(void);
