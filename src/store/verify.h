#pragma once

#include "store/database.h"

kiln_verdict verify_database(database *db, const kiln_verify_options *options, kiln_error **error);
