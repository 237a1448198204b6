#include "support/vendor.h"

#include <dlfcn.h>

void find_vendor_call(kiln *k, void *slot, const char *hip_name, const char *cuda_name) {
  const bool nvidia = *kiln_current_device(k, nullptr)->target == 's';
  void *address = nullptr;
  for (const char *const *name =
           nvidia ? KILN_LIST("libcuda.so.1")
                  : KILN_LIST("libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5");
       *name && !address; name++) {
    void *library = dlopen(*name, RTLD_LAZY | RTLD_NOLOAD);
    address = library ? dlsym(library, nvidia ? cuda_name : hip_name) : nullptr;
  }
  require(address != nullptr, hip_name);
  memcpy(slot, &address, sizeof address);
}
