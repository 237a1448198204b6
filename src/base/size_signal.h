// A write past `ulimit -f` ends the process with SIGXFSZ. Between these two calls it only fails.
#pragma once

// Returns what to give to size_signal_release.
bool size_signal_hold(void);
void size_signal_release(bool held);
