// A family of heavy instances, in the manner of tile libraries: the program is worked out in types.
// Each lane's coordinates come from a chain of transforms, and the compiler searches for the LDS
// padding without bank conflicts. Instances whose tiles have elements of one size have the search
// in common, as a library's instances have their tile descriptors.
template <int N> struct number {
  static constexpr int value = N;
};
template <int... Is> struct sequence {};
template <class, int... Is> struct counted {
  using type = sequence<Is...>;
};
template <int N> using up_to = typename __make_integer_seq<counted, int, N>::type;

template <int... Is> struct largest : number<0> {};
template <int First, int... Rest>
struct largest<First, Rest...>
    : number<(First > largest<Rest...>::value ? First : largest<Rest...>::value)> {};
template <int... Is> struct total : number<0> {};
template <int First, int... Rest>
struct total<First, Rest...> : number<First + total<Rest...>::value> {};

template <int Row, int Column> struct point {
  static constexpr int row = Row, column = Column;
};
template <int Width, int Index> using unmerged = point<Index / Width, Index % Width>;
template <int Stride, class Point> struct merged : number<Point::row * Stride + Point::column> {};

constexpr int lanes = 64, banks = 32, tile = 64, depth = 16, widest_padding = 24;

// One read of the tile by a wave that is laid out as rows of `Width` lanes. An element has `Words`
// words.
template <int Stride, int Width, int Words, int Lane>
struct bank_of : number<merged<Stride, unmerged<Width, Lane>>::value * Words % banks> {};
template <int Stride, int Width, int Words, int Bank, class Lanes> struct hits;
template <int Stride, int Width, int Words, int Bank, int... Lanes>
struct hits<Stride, Width, Words, Bank, sequence<Lanes...>>
    : total<(bank_of<Stride, Width, Words, Lanes>::value == Bank)...> {};
template <int Stride, int Width, int Words, class Banks> struct conflicts;
template <int Stride, int Width, int Words, int... Banks>
struct conflicts<Stride, Width, Words, sequence<Banks...>>
    : largest<hits<Stride, Width, Words, Banks, up_to<lanes / 2>>::value...> {};

template <int Words, int Padding>
struct cost : total<conflicts<tile + Padding, 1, Words, up_to<banks>>::value,
                    conflicts<tile + Padding, 4, Words, up_to<banks>>::value,
                    conflicts<tile + Padding, depth, Words, up_to<banks>>::value> {};
template <int Words, int Widest>
struct best_padding : number<(cost<Words, Widest>::value <
                                      cost<Words, best_padding<Words, Widest - 1>::value>::value
                                  ? Widest
                                  : best_padding<Words, Widest - 1>::value)> {};
template <int Words> struct best_padding<Words, 0> : number<0> {};

template <class Body, int... Is> __device__ __forceinline__ void each(sequence<Is...>, Body body) {
  const int done[] = {(body(number<Is>()), 0)...};
  (void)done;
}

template <int Epilogue, class T> __device__ T finish(T sum, T old) {
  return Epilogue == 0   ? sum
         : Epilogue == 1 ? sum + old
         : Epilogue == 2 ? (sum > 0 ? sum : 0)
                         : sum * old;
}

template <class In, class Out, int Epilogue>
__global__ __launch_bounds__(256) void tiled_gemm(const In *a, const In *b, Out *c, int n, int k) {
  constexpr int stride = tile + best_padding<sizeof(Out) / 4, widest_padding>::value;
  __shared__ Out a_tile[depth][stride], b_tile[depth][stride];
  const int row = threadIdx.x / 16, column = threadIdx.x % 16;
  Out sums[4][4] = {};
  for (int start = 0; start < k; start += depth) {
    each(up_to<4>(), [&](auto part) {
      const int at = 16 * part.value;
      a_tile[column][row + at] = a[(blockIdx.y * tile + row + at) * k + start + column];
      b_tile[row][column + at] = b[(start + row) * n + blockIdx.x * tile + column + at];
    });
    __syncthreads();
#pragma unroll 2
    for (int step = 0; step < depth; step++)
      each(up_to<16>(), [&](auto i) {
        sums[i.value / 4][i.value % 4] +=
            a_tile[step][4 * row + i.value / 4] * b_tile[step][4 * column + i.value % 4];
      });
    __syncthreads();
  }
  each(up_to<16>(), [&](auto i) {
    Out &out = c[(blockIdx.y * tile + 4 * row + i.value / 4) * n + blockIdx.x * tile + 4 * column +
                 i.value % 4];
    out = finish<Epilogue>(sums[i.value / 4][i.value % 4], out);
  });
}
