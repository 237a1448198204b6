// A compiler that has crashed or is stuck can neither say why nor clean up, so it runs in a child
// of a small process that does both.
#pragma once

// Returns in the child. The parent waits until the child ends or grows too large, or the library
// hangs up, which it does even if the application is killed; then it ends the child, removes the
// folder and exits.
void keeper_fork(void);
