// Each test file is a program. It defines `tests`; this gives it a main. A test runs in a process
// and an empty folder of its own, with KILN_CACHE_DIR and TMPDIR at "cache" and "tmp" in that
// folder.
#pragma once

#include "support/basics.h"

#include <check.h>
#include <stdlib.h>

void tests(TCase *all);
// Runs before the tests. Returns NULL, or why they are skipped.
const char *prepare_suite(void);

#define ADD(test) tcase_add_test(all, test)
// The test gets the index as _i.
#define ADD_FOR_EACH(test, table) tcase_add_loop_test(all, test, 0, LENGTH(table))

#define assert_contains(text, part) assert_contains_at(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) assert_contains_at(text, part, false, __FILE__, __LINE__)
void assert_contains_at(const char *text, const char *part, bool wanted, const char *file,
                        int line);
void assert_no_error(const kiln_error *error);
// Checks the error, and clears it.
void assert_error(kiln_error **error, kiln_status status, const char *part);

// The items with a space between each two.
const char *joined(const char *const *list);
// Runs SQL on the test's cache, and returns the last number that it gives.
long query_cache(const char *sql);
// The same numbers in every run.
unsigned random_below(unsigned limit);
