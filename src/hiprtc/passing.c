// The calls that go straight to HIPRTC.
#include "hiprtc/client.h"
#include "hiprtc/exports.h"

#define PASS(name, ...)                                                                            \
  const vendor *real = client_vendor(__builtin_return_address(0));                                 \
  return real && real->name ? real->name(__VA_ARGS__) : RTC_ERROR_INTERNAL_ERROR

const char *hiprtcGetErrorString(int result) {
  const vendor *real = client_vendor(__builtin_return_address(0));
  return real ? real->GetErrorString(result) : result ? "HIPRTC_ERROR" : "HIPRTC_SUCCESS";
}

int hiprtcVersion(int *major, int *minor) { PASS(Version, major, minor); }

int hiprtcLinkCreate(unsigned option_count, int *options, void **values, void **state) {
  PASS(LinkCreate, option_count, options, values, state);
}

int hiprtcLinkAddFile(void *state, int type, const char *path, unsigned option_count, int *options,
                      void **values) {
  PASS(LinkAddFile, state, type, path, option_count, options, values);
}

int hiprtcLinkAddData(void *state, int type, void *image, size_t size, const char *name,
                      unsigned option_count, int *options, void **values) {
  PASS(LinkAddData, state, type, image, size, name, option_count, options, values);
}

int hiprtcLinkComplete(void *state, void **code, size_t *size) {
  PASS(LinkComplete, state, code, size);
}

int hiprtcLinkDestroy(void *state) { PASS(LinkDestroy, state); }
