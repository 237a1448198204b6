// Launches the bundled saxpy. Run it from the project's root, on a machine with a GPU.
#include <kiln/kiln.h>
#include <stdio.h>

int main(void) {
  float host[] = {1, 2, 3, 4};
  kiln_error *err = NULL; // once it is set, later calls do nothing
  kiln *k = kiln_open(KILN_OPTIONS(.manifest = "config/kernels.yaml"), &err);
  float *x = kiln_device_alloc(k, sizeof host, &err); // or hipMalloc
  kiln_device_copy(k, x, host, sizeof host, &err);

  kiln_kernel *saxpy = kiln_get(k, KILN_REQUEST(.kernel = "saxpy"), &err);
  kiln_launch(saxpy, KILN_LAUNCH(.items = {4}), KILN_ARGS(2.0f, x, x, 4), &err);

  if (kiln_device_copy(k, host, x, sizeof host, &err)) printf("%g ... %g\n", host[0], host[3]);
  if (err) fprintf(stderr, "%s\n", kiln_error_text(err));
  kiln_device_free(k, x);
  kiln_close(k);
  return err != NULL;
}
