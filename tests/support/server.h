// Servers on the loopback interface, which end with the process that started them.
#pragma once

#include "support/basics.h"

typedef struct server {
  pid_t pid;
  int port;
} server;

bool has_redis(void);
// A socket that listens on a free port.
int listen_on_loopback(int *port);
// `port` is 0 for a free one, and `settings` may be NULL. Returns once it listens.
server start_redis(int port, const char *const *settings);
void stop_server(server running);
// Sets KILN_REMOTE, with `login` before the host, and KILN_REMOTE_KEY_FILE.
void use_remote(const char *login, int port);
