#include "base/digest.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <nettle/version.h>
#include <string.h>
#include <xxhash.h>

static digest digest_of_parts(bytes first, bytes second) {
  struct sha256_ctx state;
  digest hash;
  sha256_init(&state);
  if (first.size) sha256_update(&state, first.size, (const uint8_t *)first.data);
  if (second.size) sha256_update(&state, second.size, (const uint8_t *)second.data);
#if NETTLE_VERSION_MAJOR >= 4
  sha256_digest(&state, hash.bytes);
#else
  sha256_digest(&state, sizeof hash.bytes, hash.bytes);
#endif
  return hash;
}

digest digest_of(bytes content) { return digest_of_parts(content, (bytes){}); }

// Within one process, 128 bits of XXH3 are enough to know a text again.
digest digest_of_familiar(bytes content) {
  static thread_local struct {
    XXH128_hash_t mark;
    digest hash;
  } recent[16];
  const XXH128_hash_t mark = XXH3_128bits(content.data, content.size);
  const size_t slot = mark.low64 % COUNT_OF(recent);
  if (!XXH128_isEqual(recent[slot].mark, mark)) {
    recent[slot].mark = mark;
    recent[slot].hash = digest_of(content);
  }
  return recent[slot].hash;
}

digest digest_of_pair(const digest *first, bytes second) {
  return digest_of_parts(digest_bytes(first), second);
}

bool digest_equal(const digest *a, const digest *b) { return memcmp(a, b, sizeof *a) == 0; }

digest_name digest_to_name(const digest *hash) {
  digest_name name = {};
  base16_encode_update(name.text, DIGEST_NAME_DIGITS / 2, hash->bytes);
  return name;
}

bytes digest_bytes(const digest *hash) { return (bytes){(const char *)hash->bytes, DIGEST_SIZE}; }

int64_t checksum_of(bytes content) { return (int64_t)XXH3_64bits(content.data, content.size); }
