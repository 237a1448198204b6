// One compile for each key among all the machines that share a remote.
#pragma once

#include "api/handle.h"
#include "store/lease.h"

// As turn_take_key, for a job whose toolchain is known. The caller ends the lease, which must be
// zeroed.
bool fleet_take_key(kiln *k, work *item, const job *request, const toolchain *tools, lease *taken,
                    bool (*settled)(void *user), void *user);
