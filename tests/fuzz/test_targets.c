#include "fuzz/targets.h"
#include "support/units.h"

#include <glob.h>

enum { MUTANTS = 2000 };

START_TEST(mutants_of_the_seed_are_read_or_refused) {
  buffer seed = {};
  fuzz_targets[_i].seed(&seed);
  ck_assert(fuzz_targets[_i].run(buffer_bytes(&seed)));
  int refused = 0;
  for (int i = 0; i < MUTANTS; i++) {
    const unsigned size =
        random_below(8) ? (unsigned)seed.size : 1 + random_below((unsigned)seed.size);
    char *mutant = (char *)arena_copy(test_memory, seed.data, size);
    for (unsigned edits = 1 + random_below(3); edits; edits--)
      mutant[random_below(size)] =
          (char)(random_below(2) ? (int)random_below(256) : seed.data[random_below(size)]);
    refused += !fuzz_targets[_i].run((bytes){mutant, size});
  }
  ck_assert(refused > 0 && refused < MUTANTS);
  buffer_free(&seed);
}
END_TEST

// Each of these once made its target fail.
START_TEST(findings_are_refused) {
  glob_t found = {};
  glob(format(SOURCE_PATH("tests/fuzz/findings/%s-*"), fuzz_targets[_i].name), 0, nullptr, &found);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    bytes finding;
    finding.data = read_file(found.gl_pathv[i], &finding.size);
    ck_assert_msg(!fuzz_targets[_i].run(finding), "%s", found.gl_pathv[i]);
  }
  globfree(&found);
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(mutants_of_the_seed_are_read_or_refused, fuzz_targets);
  ADD_FOR_EACH(findings_are_refused, fuzz_targets);
}
