# Options per architecture. This file is built into the library; docs/manifest.md says how to add to
# it. Every pattern that matches applies, in order.

# Each family's own wave size. Stating it makes kiln check every code object against it.
gfx[6-9]*:
  wave: 64
gfx1*:
  wave: 32
sm_*:
  wave: 32

# Generic targets exist only from code object version 6 on; with less, LLVM aborts.
"*-generic":
  options: [-mcode-object-version=6]
