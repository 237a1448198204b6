#include "model/parcel.h"

parcel parcel_of(entry *made, const job *request, const digest *job_key, file_texts texts) {
  parcel self = {.value = entry_retain(made), .job_key = *job_key, .identity = request->identity};
  if (texts.count < made->inputs.count) return self;
  PUSH(&self.memory, self.sources, request->source);
  EACH(header, request->headers) PUSH(&self.memory, self.sources, *header);
  for (size_t i = 0; i < made->inputs.count; i++)
    if (input_is_users(&made->inputs.items[i]))
      PUSH(&self.memory, self.sources,
           (source_file){"", texts.items[i], made->inputs.items[i].content});
  return self;
}

void parcel_free(parcel *self) {
  entry_release(self->value);
  arena_free(&self->memory);
  *self = (parcel){};
}
