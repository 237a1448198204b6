#pragma once

#include "base/arena.h"

typedef struct redis_address {
  const char *host, *database; // the latter is "" for the default
  const char *user, *password; // NULL if not given
  int port;
  const char *shown; // "HOST:PORT"
} redis_address;

// No error holds any of the URL, since a mistake can put the password anywhere in it.
bool redis_address_parse(arena *memory, const char *url, redis_address *out, kiln_error **error);
