#include "support/units.h"

#include "base/file.h"

static arena memory;
arena *const test_memory = &memory;

const char *prepare_suite(void) { return nullptr; }

const job *try_resolving(const kiln_request *request, kiln_error **error) {
  static VECTOR(job *) kept;
  kiln_request full = *request;
  if (!full.kernel && !full.file && !full.text) full.text = "source";
  if (!full.target) full.target = "gfx90a";
  target_rules rules = {};
  if (!target_rules_read(&memory, file_exists("rules.yaml") ? "rules.yaml" : nullptr, &rules,
                         error))
    return nullptr;
  const manifest *kernels =
      file_exists("kernels.yaml") ? manifest_read(&memory, "kernels.yaml", error) : nullptr;
  job *made = *error ? nullptr : resolve_request(&full, &(resolve_context){kernels, rules}, error);
  PUSH(&memory, kept, made);
  return made;
}

const job *resolved(const kiln_request *request) {
  kiln_error *error = nullptr;
  const job *made = try_resolving(request, &error);
  // An assertion that holds writes to Check too, and a child killed in that write garbles the
  // report.
  if (!made) ck_abort_msg("%.1500s", kiln_error_text(error));
  return made;
}
