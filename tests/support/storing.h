// For the tests of the store, which make up their entries.
#pragma once

#include "store/store.h"
#include "support/units.h"

extern const digest tools, other_tools;
extern store cache;
// All that have been logged, a line each.
extern const char *warnings;

// Closes the store if it is open, and opens it as a new process would.
void open_store_with(const kiln_options *options);
void open_store(size_t memory_limit);
// Stores `code` as what the job compiled to, having read a.h beside the source if `header` is set.
// Returns whether it reached the disk.
bool put(const job *request, const char *code, const char *header);
// In a process that ends with the entry still in the log. The store here must hold no lock.
void put_and_be_killed(const job *request, const char *code);
// "CODE from memory", "CODE from disk" or "miss".
const char *find(const job *request, const digest *toolchain_id);
// The job with the parameter N.
const job *numbered(int number);
kiln_verdict verified(bool repair);
// That it was counted, and that the one warning so far has this part.
void assert_fault(kiln_fault fault, const char *part);
