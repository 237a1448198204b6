// SHA-256 names content; XXH3 checks that stored bytes are intact.
#pragma once

#include "base/arena.h"

enum { DIGEST_SIZE = 32, DIGEST_NAME_DIGITS = 32 };

typedef struct digest {
  uint8_t bytes[DIGEST_SIZE];
} digest;

// A digest's first 128 bits in hexadecimal, as users see keys.
typedef struct digest_name {
  char text[DIGEST_NAME_DIGITS + 1];
} digest_name;

digest digest_of(bytes content);
// The same, and faster if this thread has lately had the same content.
digest digest_of_familiar(bytes content);
digest digest_of_pair(const digest *first, bytes second);
bool digest_equal(const digest *a, const digest *b);
digest_name digest_to_name(const digest *hash);
bytes digest_bytes(const digest *hash);
int64_t checksum_of(bytes content);
