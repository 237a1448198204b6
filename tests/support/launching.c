#include "support/launching.h"

kiln_kernel *got(const kiln_request *request) {
  kiln_error *error = nullptr;
  kiln_kernel *kernel = kiln_get(handle(), request, &error);
  assert_no_error(error);
  return kernel;
}

void launch(const kiln_kernel *kernel, const kiln_launch_options *how, const kiln_arg *args) {
  kiln_error *error = nullptr;
  kiln_launch(kernel, how, args, &error);
  assert_no_error(error);
}

const char *launch_refused(const kiln_kernel *kernel, const kiln_launch_options *how,
                           const kiln_arg *args) {
  kiln_error *error = nullptr;
  ck_assert(!kiln_launch(kernel, how, args, &error));
  const char *text = format("%s", kiln_error_text(error));
  assert_error(&error, KILN_ERROR_INPUT, "");
  return text;
}
