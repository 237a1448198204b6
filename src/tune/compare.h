#pragma once

#include "resolve/launch_spec.h"

// The lower quartile of the finite magnitudes that are not 0, rounded up to a power of two, so that
// masks and sentinels do not count. 0 for integers.
double compare_scale(element_type type, bytes data);
bool compare_is_all_nan(element_type type, bytes data);
// Returns the index of the first element that is out of tolerance, or SIZE_MAX. A real may differ
// by `tolerance` times the sum of its own magnitude and `scale`, since one that is near zero is
// often the difference of two that are not. 0 stands for the type's usual tolerance.
size_t compare_elements(element_type type, bytes expected, const char *actual, double tolerance,
                        double scale);
double element_at(element_type type, const char *data, size_t index);
