#include "worker/comgr_data.h"

bool comgr_data_new(int kind, const char *name, bytes content, comgr_handle *data) {
  *data = (comgr_handle){};
  return comgr.create_data(kind, data) == 0 &&
         comgr.set_data(*data, content.size, content.data) == 0 &&
         comgr.set_data_name(*data, name) == 0;
}

bool comgr_data_take(comgr_handle data, buffer *out) {
  size_t size = 0;
  char *room = comgr.get_data(data, &size, nullptr) == 0 ? buffer_extend(out, size) : nullptr;
  const bool taken = room && comgr.get_data(data, &size, room) == 0;
  comgr.release_data(data);
  return taken;
}
