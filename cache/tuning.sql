-- Tuning results, version 1: a file of their own, and a table in every pack.
CREATE TABLE trials (
  kernel    TEXT NOT NULL,
  params    TEXT NOT NULL,    -- the caller's, with a tab between them
  file      TEXT NOT NULL,    -- a hash of the source's own text
  processor TEXT NOT NULL,
  device    TEXT NOT NULL,    -- its model and compute units
  size      TEXT NOT NULL,    -- the integer arguments: m=512,n=64
  basis     TEXT NOT NULL,    -- what `sources` is for the default variant
  variant   TEXT NOT NULL,    -- the tune parameters, with a tab between them
  sources   TEXT NOT NULL,    -- a hash of its source, headers, options and launch
  reason    TEXT NOT NULL,
  outcome   INTEGER NOT NULL, -- a kiln_outcome
  seconds   REAL NOT NULL,
  vgprs     INTEGER NOT NULL,
  occupancy INTEGER NOT NULL,
  place     INTEGER NOT NULL, -- 1 for the winner; 0 until a search has ended, and if it did not run right
  PRIMARY KEY (kernel, params, file, processor, device, size, basis, variant)
) WITHOUT ROWID;
