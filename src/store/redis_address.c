#include "store/redis_address.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { DEFAULT_PORT = 6379, LAST_PORT = 65535 };

// A % that starts no escape stands for itself.
static const char *decoded(arena *memory, const char *start, const char *end) {
  char *text = (char *)arena_copy(memory, start, (size_t)(end - start)), *to = text;
  for (const char *at = text; *at; at++) {
    const bool escape =
        *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
    *to++ = (char)(escape ? strtol((const char[]){at[1], at[2], '\0'}, nullptr, 16) : *at);
    if (escape) at += 2;
  }
  if (to != text) *to = '\0';
  return text;
}

static void read_login(arena *memory, const char *start, const char *end, redis_address *out) {
  const char *colon = memchr(start, ':', (size_t)(end - start));
  if (colon && colon != start) out->user = decoded(memory, start, colon);
  out->password = decoded(memory, colon ? colon + 1 : start, end);
}

static bool read_server(arena *memory, const char *text, redis_address *out) {
  const bool bracketed = *text == '[';
  const size_t size =
      strspn(text + bracketed,
             bracketed ? "0123456789abcdefABCDEF:."
                       : "0123456789-._abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
  const char *rest = text + bracketed + size;
  if (!size || (bracketed && *rest++ != ']')) return false;
  out->host = arena_copy(memory, text + bracketed, size);
  uint32_t port = DEFAULT_PORT, database = 0;
  const char *slash = strchrnul(rest, '/');
  if (rest != slash &&
      !(*rest == ':' &&
        text_to_number(arena_copy(memory, rest + 1, (size_t)(slash - rest - 1)), &port)))
    return false;
  const char *number = slash + (*slash != '\0');
  if (*number && !text_to_number(number, &database)) return false;
  out->database = *number ? arena_format(memory, "%u", database) : "";
  out->port = (int)port;
  out->shown = arena_format(memory, "%.*s:%u", (int)(rest - text), text, port);
  return port && port <= LAST_PORT;
}

bool redis_address_parse(arena *memory, const char *url, redis_address *out, kiln_error **error) {
  *out = (redis_address){};
  url += strspn(url, " ");
  if (strncasecmp(url, "rediss:", strlen("rediss:")) == 0)
    return FAIL(error, KILN_ERROR_INPUT,
                "kiln has no TLS for the remote; use redis:// through a tunnel");
  const bool has_scheme = strncasecmp(url, "redis://", strlen("redis://")) == 0 ||
                          strncasecmp(url, "valkey://", strlen("valkey://")) == 0;
  const char *start = has_scheme ? strstr(url, "//") + 2 : "", *at = strrchr(start, '@');
  const char *server = at ? at + 1 : start;
  if (at) read_login(memory, start, at, out);
  if (read_server(memory, arena_copy(memory, server, strcspn(server, "\r\n")), out))
    return arena_check(memory, error);
  *out = (redis_address){};
  return FAIL(error, KILN_ERROR_INPUT,
              "the remote's address is not redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]");
}
