#include "tune/compare.h"

#include <math.h>

enum { BLOCK_BYTES = 4096 };

static float from_half(uint16_t half) {
  const uint32_t magnitude = half & 0x7fffU,
                 bits = magnitude << 13 | (magnitude >= 0x7c00 ? 0x7f800000 : 0);
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return (half >> 15 ? -value : value) * 0x1p112F;
}

double element_at(element_type type, const char *data, size_t index) {
  const void *at = data + index * type.size;
  if (type.type == KILN_TYPE_FLOAT) return *(const float *)at;
  if (type.type == KILN_TYPE_DOUBLE) return *(const double *)at;
  if (type_is_half(type)) return from_half(*(const uint16_t *)at);
  return type.size == 1   ? *(const int8_t *)at
         : type.size == 2 ? *(const int16_t *)at
         : type.size == 4 ? *(const int32_t *)at
                          : (double)*(const int64_t *)at;
}

double compare_scale(element_type type, bytes data) {
  enum { EXPONENTS = 2200 };
  size_t with_exponent[EXPONENTS] = {}, total = 0, below = 0;
  for (size_t i = 0; !type_is_integer(type.type) && i < data.size / type.size; i++) {
    const double value = element_at(type, data.data, i);
    int exponent = 0;
    if (!isfinite(value) || !(fabs(frexp(value, &exponent)) > 0)) continue;
    with_exponent[EXPONENTS / 2 + exponent]++;
    total++;
  }
  for (int i = 0; total && i < EXPONENTS; i++)
    if ((below += with_exponent[i]) > total / 4) return ldexp(1, i - EXPONENTS / 2);
  return 0;
}

bool compare_is_all_nan(element_type type, bytes data) {
  for (size_t i = 0; i < data.size / type.size; i++)
    if (!isnan(element_at(type, data.data, i))) return false;
  return true;
}

static inline bool is_near(double expected, double actual, double tolerance, double scale) {
  return isfinite(expected) ? fabs(actual - expected) <= tolerance * (fabs(expected) + scale)
                            : actual == expected || (isnan(expected) && isnan(actual));
}

size_t compare_elements(element_type type, bytes expected, const char *actual, double tolerance,
                        double scale) {
  if (!(tolerance > 0))
    tolerance = type.type == KILN_TYPE_DOUBLE ? 1e-10 : type.type == KILN_TYPE_FLOAT ? 1e-4 : 1e-2;
  const bool exact = type_is_integer(type.type);
  for (size_t start = 0; start < expected.size; start += BLOCK_BYTES) {
    const size_t size = expected.size - start < BLOCK_BYTES ? expected.size - start : BLOCK_BYTES;
    if (memcmp(expected.data + start, actual + start, size) == 0) continue;
    for (size_t i = start / type.size, end = (start + size) / type.size; i < end; i++)
      if (exact ? memcmp(expected.data + i * type.size, actual + i * type.size, type.size) != 0
                : !is_near(element_at(type, expected.data, i), element_at(type, actual, i),
                           tolerance, scale))
        return i;
  }
  return SIZE_MAX;
}
