#include "support/tool.h"

json_t *json_from(outcome ran, int status) {
  static json_t *kept;
  json_error_t error;
  ck_assert_msg(ran.status == status, "status %d: %.1500s", ran.status, ran.err);
  json_t *value = json_loads(ran.out, 0, &error);
  ck_assert_msg(value, "%s in %.1500s", error.text, ran.out);
  if (!kept) kept = json_array();
  json_array_append_new(kept, value);
  return value;
}

const char *text_at(json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

json_int_t number_at(json_t *object, const char *key) {
  ck_assert_msg(json_is_integer(json_object_get(object, key)), "no number at %s", key);
  return json_integer_value(json_object_get(object, key));
}
