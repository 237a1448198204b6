#include "scale.h"
#warning kept
template <class T> __global__ void scale(T *x) { x[threadIdx.x] = SCALE(*x); }
