// A search's results as JSON, and from that as a chart or as CSV.
#include "cli.h"

#include <stdlib.h>
#include <string.h>

enum { BAR_WIDTH = 24, MOST_PARAMS = 4096, REASONS_SHOWN = 3 };

static const char *const outcome_names[] = {"timed", "slow", "wrong", "faulted", "dropped"};

static json_t *json_of_tabbed(const char *text) {
  const char *params[MOST_PARAMS + 1] = {};
  char *copy = strdup(text), *rest = nullptr;
  for (size_t i = 0;
       copy && i < MOST_PARAMS && (params[i] = strtok_r(i ? nullptr : copy, "\t", &rest));)
    i++;
  json_t *object = json_of_params(params);
  free(copy);
  return object;
}

json_t *json_of_tuning(const char *kernel, const kiln_tuning *tuning) {
  json_t *variants = json_array();
  for (size_t i = 0; i < tuning->trial_count; i++) {
    const kiln_trial *each = tuning->trials[i];
    const bool timed = each->outcome <= KILN_OUTCOME_SLOW;
    json_array_append_new(
        variants,
        json_pack("{so ss so so so si si sb}", "params", json_of_tabbed(each->variant), "outcome",
                  outcome_names[each->outcome], "reason",
                  json_of_text(timed ? nullptr : each->reason), "seconds",
                  timed ? json_real(each->seconds) : json_null(), "speedup",
                  timed && tuning->default_seconds > 0
                      ? json_real(tuning->default_seconds / each->seconds)
                      : json_null(),
                  "vgprs", each->vgprs, "occupancy", each->occupancy, "default", each->is_default));
  }
  return json_pack("{so so so so sI sf so}", "kernel", json_of_text(kernel), "device",
                   json_of_text(tuning->device), "params", json_of_tabbed(tuning->params), "size",
                   json_of_text(tuning->size), "space", (json_int_t)tuning->space,
                   "default_seconds", tuning->default_seconds, "variants", variants);
}

static const char *text_in(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

static double number_in(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

// "A=1 B=2", for the caller to free.
static char *params_in(const json_t *object) {
  char *text = nullptr;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  json_t *params = json_object_get(object, "params"), *value = nullptr;
  const char *name = nullptr;
  if (!stream) return nullptr;
  json_object_foreach(params, name, value)
    fprintf(stream, "%s%s=%s", ftell(stream) ? " " : "", name, json_string_value(value));
  fclose(stream);
  return text;
}

static void print_params_in(const json_t *object) {
  char *text = params_in(object);
  print_text(stdout, text ? text : "");
  free(text);
}

static void print_bar(size_t place, const json_t *variant, double fastest) {
  char bar[BAR_WIDTH + 1] = "";
  const double seconds = number_in(variant, "seconds"),
               share = fastest < seconds ? fastest / seconds : 1;
  memset(bar, '#', 1 + (size_t)((BAR_WIDTH - 1) * share + 0.5));
  printf("%4zu  %-*s %10.1f %7.2fx %5.0f %5.0f  ", place, BAR_WIDTH, bar, 1e6 * seconds,
         number_in(variant, "speedup"), number_in(variant, "vgprs"),
         number_in(variant, "occupancy"));
  print_params_in(variant);
  puts(json_is_true(json_object_get(variant, "default")) ? "  (default)" : "");
}

static void print_left_out(const json_t *variants, const char *outcome) {
  size_t count = 0;
  for (size_t i = 0; i < json_array_size(variants); i++) {
    const json_t *each = json_array_get(variants, i);
    if (strcmp(text_in(each, "outcome"), outcome) != 0 || count++ >= REASONS_SHOWN) continue;
    printf("%s: ", outcome);
    print_params_in(each);
    print_list(stdout, KILN_LIST(": ", text_in(each, "reason"), "\n"), "");
  }
  if (count > REASONS_SHOWN) printf("%s: %zu more\n", outcome, count - REASONS_SHOWN);
}

void print_tuning_chart(const json_t *tuning, size_t most) {
  const json_t *variants = json_object_get(tuning, "variants");
  print_list(stdout,
             KILN_LIST(text_in(tuning, "kernel"),
                       json_object_size(json_object_get(tuning, "params")) ? " " : ""),
             "");
  print_params_in(tuning);
  print_list(stdout, KILN_LIST(" for ", text_in(tuning, "size"), " on ", text_in(tuning, "device")),
             "");
  printf(": %zu of %.0f variants tried\n      %-*s %10s %8s %5s %5s\n", json_array_size(variants),
         number_in(tuning, "space"), BAR_WIDTH, "speed", "us", "speed-up", "VGPRs", "waves");
  for (size_t i = 0; i < json_array_size(variants); i++) {
    const json_t *each = json_array_get(variants, i);
    if (number_in(each, "seconds") > 0 &&
        (i < most || json_is_true(json_object_get(each, "default"))))
      print_bar(i + 1, each, number_in(json_array_get(variants, 0), "seconds"));
  }
  for (size_t outcome = KILN_OUTCOME_WRONG; outcome <= KILN_OUTCOME_DROPPED; outcome++)
    print_left_out(variants, outcome_names[outcome]);
  putchar('\n');
}

// A spreadsheet would take some first characters for a formula.
static void print_csv_text(const char *text) {
  printf("\"%s", text && *text && strchr("=+-@\t", *text) ? "'" : "");
  for (; text && *text; text++)
    if (*text == '"')
      fputs("\"\"", stdout);
    else
      putchar((unsigned char)*text < ' ' ? ' ' : *text);
  fputs("\",", stdout);
}

static void print_csv_row(const json_t *tuning, const json_t *variant) {
  char *chosen = params_in(tuning), *tuned = params_in(variant);
  const char *const texts[] = {text_in(tuning, "kernel"),
                               text_in(tuning, "device"),
                               chosen,
                               text_in(tuning, "size"),
                               tuned,
                               text_in(variant, "outcome"),
                               text_in(variant, "reason")};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) print_csv_text(texts[i]);
  for (const char *const *key = KILN_LIST("seconds", "speedup", "vgprs", "occupancy"); *key;
       key++) {
    if (json_is_number(json_object_get(variant, *key))) printf("%.6g", number_in(variant, *key));
    putchar(',');
  }
  puts(json_is_true(json_object_get(variant, "default")) ? "1" : "0");
  free(chosen);
  free(tuned);
}

void print_tunings_as_csv(const json_t *tunings) {
  puts("kernel,device,params,size,variant,outcome,reason,seconds,speedup,vgprs,occupancy,default");
  for (size_t i = 0; i < json_array_size(tunings); i++) {
    const json_t *tuning = json_array_get(tunings, i),
                 *variants = json_object_get(tuning, "variants");
    for (size_t j = 0; j < json_array_size(variants); j++)
      print_csv_row(tuning, json_array_get(variants, j));
  }
}
