#include "support/server.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

bool has_redis(void) { return RUN("sh", "-c", "command -v redis-server").status == 0; }

int listen_on_loopback(int *port) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t size = sizeof address;
  const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  require(fd >= 0 && bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, 64) == 0 &&
              getsockname(fd, (struct sockaddr *)&address, &size) == 0,
          "no port");
  *port = ntohs(address.sin_port);
  return fd;
}

server start_redis(int port, const char *const *settings) {
  if (!port) close(listen_on_loopback(&port));
  const char *text = format("bind 127.0.0.1\nport %d\nsave \"\"\nlogfile redis.log\n", port);
  for (; settings && *settings; settings++) text = format("%s%s\n", text, *settings);
  write_file("redis.conf", text);
  write_file("redis.log", "");
  const pid_t pid = fork();
  if (!pid) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execlp("redis-server", "redis-server", "redis.conf", nullptr);
    _exit(1);
  }
  for (int tries = 0; !strstr(read_file("redis.log", nullptr), "Ready to accept"); tries++) {
    require(tries < 3000, "redis-server does not start");
    usleep(10000);
  }
  return (server){pid, port};
}

void stop_server(server running) {
  kill(running.pid, SIGKILL);
  wait_for_program(running.pid, nullptr);
}

void use_remote(const char *login, int port) {
  write_file("site.key", "the key of this site\n");
  setenv("KILN_REMOTE", format("redis://%s127.0.0.1:%d", login, port), 1);
  setenv("KILN_REMOTE_KEY_FILE", "site.key", 1);
}
