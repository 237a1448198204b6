// The search and its results through the API, against the stand-in runtime.
#include "support/modelled.h"

static kiln *open_model(void) { return reopen(KILN_OPTIONS(.manifest = "m.yaml")); }

static const kiln_tuning *tuned(const kiln_tune_options *options) {
  static const kiln_tuning *last;
  kiln_error *error = nullptr;
  kiln_tuning_free(last);
  last = kiln_tune(handle(), options, &error);
  assert_no_error(error);
  return last;
}
#define TUNED(...) tuned(KILN_TUNE(.kernel = "modelled", __VA_ARGS__))

static const kiln_trial *trial_of(const kiln_tuning *tuning, const char *variant) {
  size_t i = 0;
  while (strcmp(tuning->trials[i]->variant, variant) != 0) ck_assert(++i < tuning->trial_count);
  return tuning->trials[i];
}

// Such as "A=2 n=100", or "A=1 default".
static const char *chosen_for(const char *size) {
  const kiln_choice *choice =
      kiln_kernel_choice(GOT(.kernel = "modelled", .size = KILN_LIST(size)));
  return format("%s %s", choice->params[0], choice->tuned ? choice->size : "default");
}

START_TEST(the_fastest_right_variant_wins_and_the_data_is_as_it_was) {
  write_model("[1, 2]");
  float data[100] = {5, 6};
  open_model();
  const kiln_tuning *tuning = TUNED(.args = KILN_ARGS(&*data, 100));
  ck_assert(data[0] == 5 && data[1] == 6 && data[99] == 0);
  ck_assert_str_eq(tuning->trials[0]->variant, "A=2\tMODE=1");
  ck_assert_double_eq_tol(tuning->trials[0]->seconds, 0.010, 1e-6);
  ck_assert_double_eq_tol(tuning->default_seconds, 0.015, 1e-6);
  ck_assert_uint_eq(tuning->space, 7);
  ck_assert_int_eq(trial_of(tuning, "A=4\tMODE=1")->outcome, KILN_OUTCOME_SLOW);
  ck_assert_int_eq(trial_of(tuning, "A=3\tMODE=2")->outcome, KILN_OUTCOME_WRONG);
  ck_assert_str_eq(trial_of(tuning, "A=3\tMODE=2")->reason, "data[0] is 7, not 6");
  ck_assert_int_eq(trial_of(tuning, "A=6\tMODE=1")->outcome, KILN_OUTCOME_DROPPED);
  ck_assert_int_eq(trial_of(tuning, "A=7\tMODE=1")->outcome, KILN_OUTCOME_DROPPED);
  ck_assert_uint_eq(stand_in_last_launch()->grid[0],
                    (unsigned long)STAND_IN_UNITS * STAND_IN_OCCUPANCY);
  ck_assert_int_eq(stand_in_allocations(), 0);
}
END_TEST

START_TEST(the_callers_reference_and_tolerance_decide_what_is_right) {
  write_model("[1, 2]");
  float data[] = {100}, plus_two[] = {102}, other[] = {-1};
  open_model();
  const kiln_tuning *tuning =
      TUNED(.args = KILN_ARGS(&*data, 1), .reference = KILN_REFERENCES({"data", plus_two}));
  ck_assert_str_eq(tuning->trials[0]->variant, "A=3\tMODE=2");
  ck_assert(!(tuning->default_seconds > 0));
  ck_assert_str_eq(TUNED(.args = KILN_ARGS(&*data, 1), .again = true)->trials[0]->variant,
                   "A=2\tMODE=1");
  ck_assert_str_eq(
      TUNED(.args = KILN_ARGS(&*data, 1), .again = true, .tolerance = 0.1)->trials[0]->variant,
      "A=3\tMODE=2");
  kiln_error *error = nullptr;
  kiln_tune(handle(),
            KILN_TUNE(.kernel = "modelled", .args = KILN_ARGS(&*data, 1), .again = true,
                      .reference = KILN_REFERENCES({"data", other})),
            &error);
  assert_error(&error, KILN_ERROR_COMPILE, "no variant gives the reference's output");
  ck_assert(data[0] == 100);
  ck_assert_str_eq(TUNED(.args = KILN_ARGS(&*data, 1))->trials[0]->variant, "A=2\tMODE=1");
}
END_TEST

START_TEST(a_sentinel_does_not_widen_the_tolerance) {
  write_model("[1, 2]");
  float data[8] = {1e30f};
  open_model();
  ck_assert_int_eq(trial_of(TUNED(.args = KILN_ARGS(&*data, 8)), "A=3\tMODE=2")->outcome,
                   KILN_OUTCOME_WRONG);
}
END_TEST

START_TEST(a_stored_winner_is_checked_against_a_later_reference) {
  write_model("[1, 2]");
  float data[] = {100}, plus_one[] = {101};
  open_model();
  TUNED(.args = KILN_ARGS(&*data, 1), .tolerance = 0.1);
  ck_assert_str_eq(
      TUNED(.args = KILN_ARGS(&*data, 1), .reference = KILN_REFERENCES({"data", plus_one}))
          ->trials[0]
          ->variant,
      "A=2\tMODE=1");
}
END_TEST

START_TEST(a_request_gets_the_nearest_size_on_its_own_model_of_device) {
  write_model("[1]");
  open_model();
  ck_assert_str_eq(chosen_for("n=100"), "A=1 default");
  TUNED(.values = KILN_LIST("n=100"));
  ck_assert_str_eq(chosen_for("n=100"), "A=2 n=100");
  TUNED(.values = KILN_LIST("n=10000"));
  open_model();
  ck_assert_str_eq(chosen_for("n=900"), "A=2 n=100");
  ck_assert_str_eq(chosen_for("n=1100"), "A=4 n=10000");
  ck_assert_str_eq(
      kiln_kernel_choice(GOT(.kernel = "modelled", .params = KILN_LIST("A=3")))->params[0], "A=3");
  kiln_use_device(handle(), 1, nullptr);
  ck_assert_str_eq(chosen_for("n=100"), "A=1 default");
}
END_TEST

START_TEST(an_edit_sets_the_results_aside_until_it_is_undone) {
  write_model("[1]");
  open_model();
  TUNED(.values = nullptr);
  EACH_TEXT(path, "m.hip", "m.h") {
    const char *before = read_file(*path, nullptr);
    write_file(*path, format("%s// edited\n", before));
    ck_assert_str_eq(chosen_for("n=100"), "A=1 default");
    write_file(*path, before);
    ck_assert_str_eq(chosen_for("n=100"), "A=2 n=100");
  }
}
END_TEST

static bool stop_at_third(void *ended, const kiln_tune_progress *progress) {
  *(int *)ended += progress->ended != nullptr;
  return *(int *)ended != 3 || !progress->ended;
}

START_TEST(a_search_goes_on_where_it_was_stopped) {
  write_model("[1, 2]");
  int ended = 0;
  kiln_error *error = nullptr;
  const kiln_tune_options options =
      *KILN_TUNE(.kernel = "modelled", .on_progress = stop_at_third, .user = &ended);
  kiln_tune(open_model(), &options, &error);
  assert_error(&error, KILN_ERROR_CANCELLED, "stopped");
  open_model();
  ck_assert_str_eq(tuned(&options)->trials[0]->variant, "A=2\tMODE=1");
  ck_assert_int_eq(ended, 7);
}
END_TEST

START_TEST(a_spent_budget_gives_the_best_so_far) {
  write_model("[1]");
  open_model();
  const kiln_tuning *tuning = TUNED(.budget_seconds = 1e-6);
  ck_assert(tuning->trial_count == 1 && tuning->trials[0]->is_default);
  ck_assert_uint_eq(TUNED(.budget_seconds = 600)->trial_count, 6);
  ck_assert_str_eq(chosen_for("n=100"), "A=2 n=100");
}
END_TEST

void tests(TCase *all) {
  ADD(the_fastest_right_variant_wins_and_the_data_is_as_it_was);
  ADD(the_callers_reference_and_tolerance_decide_what_is_right);
  ADD(a_sentinel_does_not_widen_the_tolerance);
  ADD(a_stored_winner_is_checked_against_a_later_reference);
  ADD(a_request_gets_the_nearest_size_on_its_own_model_of_device);
  ADD(an_edit_sets_the_results_aside_until_it_is_undone);
  ADD(a_search_goes_on_where_it_was_stopped);
  ADD(a_spent_budget_gives_the_best_so_far);
}
