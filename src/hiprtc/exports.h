// What the drop-in exports in HIPRTC's name. With no version, a symbol serves callers of any.
#pragma once

#include "hiprtc/api.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define EXPORT_FUNCTION(result, name, ...)                                                         \
  [[gnu::visibility("default")]] result hiprtc##name(__VA_ARGS__);
DROP_IN_FUNCTIONS(EXPORT_FUNCTION)
DROP_IN_LATER_FUNCTIONS(EXPORT_FUNCTION)

#define DECLARE_RESULT(name, value) RTC_##name = (value),
enum { DROP_IN_RESULTS(DECLARE_RESULT) };
