// kiln-worker HIPRTC COMGR, or kiln-worker NVRTC: compiles jobs for the library, which starts it in
// an empty folder with a socket on descriptor 3.
#include "model/protocol.h"
#include "worker/keeper.h"
#include "worker/serve.h"

#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  struct stat status;
  if (argc < 2 || argc > 3 || fstat(WORKER_SOCKET, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    fputs("kiln-worker is started by the kiln library, not by hand\n", stderr);
    return 2;
  }
  keeper_fork();
  serve(argv[1], argv[2]);
  // LLVM's destructors take time and free nothing that the system will not.
  _exit(0);
}
