#include "support/units.h"

static target parsed(const char *text) {
  target gpu;
  kiln_error *error = nullptr;
  target_parse(text, &gpu, &error);
  assert_no_error(error);
  return gpu;
}

static const char *const spellings[][2] = {{"gfx90a", "gfx90a"},
                                           {"SM_90A", "sm_90a"},
                                           {"GFX90A:XNACK-", "gfx90a:xnack-"},
                                           {"gfx90a:xnack-:sramecc+", "gfx90a:sramecc+:xnack-"},
                                           {"gfx10-3-generic", "gfx10-3-generic"}};

START_TEST(ids_become_canonical) {
  const target gpu = parsed(spellings[_i][0]);
  ck_assert_str_eq(gpu.id, spellings[_i][1]);
}
END_TEST

static const char *const mistakes[][2] = {
    {"", "expected an ID"},
    {"compute_90", "expected an ID"},
    {"gfx90a ", "expected an ID"},
    {"gfx90a,gfx908", "expected an ID"},
    {"gfx90aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "expected an ID"},
    {"gfx90a:xnack", "write xnack+ or xnack-"},
    {"gfx90a:xnack+:xnack-", "xnack is given twice"},
    {"gfx90a:", "unknown feature ''"},
    {"gfx90a:ecc+", "unknown feature 'ecc+'"}};

START_TEST(mistakes_are_named) {
  target gpu;
  kiln_error *error = nullptr;
  ck_assert(!target_parse(mistakes[_i][0], &gpu, &error));
  assert_error(&error, KILN_ERROR_INPUT, mistakes[_i][1]);
}
END_TEST

START_TEST(merging_adds_features_and_refuses_opposites) {
  const target any = parsed("gfx90a:sramecc+"), off = parsed("gfx90a:xnack-");
  const target on = parsed("gfx90a:xnack+"), other = parsed("gfx908");
  target both;
  ck_assert(target_merge(&any, &off, &both));
  ck_assert_str_eq(both.id, "gfx90a:sramecc+:xnack-");
  ck_assert(!target_merge(&on, &off, &both));
  ck_assert(!target_merge(&any, &other, &both));
}
END_TEST

void tests(TCase *all) {
  ADD_FOR_EACH(ids_become_canonical, spellings);
  ADD_FOR_EACH(mistakes_are_named, mistakes);
  ADD(merging_adds_features_and_refuses_opposites);
}
