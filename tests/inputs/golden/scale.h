#define SCALE(x) (FACTOR * (x))
