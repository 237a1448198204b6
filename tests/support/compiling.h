// For the tests that run real compilers through the public API.
#pragma once

#include "support/peer.h"
#include "support/suite.h"

#define INPUT(name) SOURCE_PATH("tests/inputs/" name)
#define BUNDLED_MANIFEST SOURCE_PATH("config/kernels.yaml")
// A kernel that stores VALUE, so that its code shows which VALUE the compiler saw.
#define STORE_VALUE "extern \"C\" __global__ void k(int *out) { *out = VALUE; }\n"

// The toolchain's HIPRTC library, in the suites that have with_rocm.c.
extern const char *hiprtc_path;
// Such a suite may define this, to give a further reason to skip it.
const char *what_else_is_missing(void);
// The error that names the package, if a header that the file needs is not installed.
const char *missing_header_of(const char *file);
// Call it from prepare_suite.
void release_at_exit(void);

// Closes the test's handle, if it has one, and opens another, as a new process would.
kiln *reopen(const kiln_options *options);
// The test's handle, which is opened on first use and closed at the end.
kiln *handle(void);
kiln_stats stats(void);
// The very first compile in a cache starts no prelude, unless its toolchain is known by then.
void identify_toolchain(void);

// The target defaults to gfx90a. The code lasts as long as the test.
const kiln_code *compiled(const kiln_request *request);
#define COMPILED(...) compiled(KILN_REQUEST(__VA_ARGS__))
// Returns the error's text.
const char *refused(kiln_status status, const kiln_request *request);
#define REFUSED(status, ...) refused(status, KILN_REQUEST(__VA_ARGS__))

// Compiles STORE_VALUE, and looks for the value in its code.
void assert_next_request_works(unsigned value);

bool same_bytes(const kiln_code *a, const kiln_code *b);
// Whether a 32-bit constant is in the instructions.
bool code_has_constant(const kiln_code *code, uint32_t value);

typedef struct section {
  const char *data;
  size_t size;
} section;

// Empty if the ELF image has none.
section find_section(const void *image, const char *name);
// Compares instructions, constants, kernel descriptors and metadata.
void assert_same_machine_code(const void *expected, const void *actual, const char *what);

// The processes whose working directory is under the test's TMPDIR: workers and their keepers.
// Returns the ID of one called `name`, or 0.
pid_t find_process(const char *name);
int count_processes(const char *name);
void wait_for_worker(void);
// Waits a while for that.
void assert_no_worker_or_file_left(void);
