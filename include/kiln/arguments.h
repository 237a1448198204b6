/* How KILN_ARGS works. Include kiln.h, not this. */
#ifndef KILN_ARGUMENTS_H
#define KILN_ARGUMENTS_H

#ifdef __cplusplus

namespace kiln_detail {

template <class T> constexpr kiln_type type_of() {
  if constexpr (std::is_same_v<T, float>) return KILN_TYPE_FLOAT;
  if constexpr (std::is_same_v<T, double>) return KILN_TYPE_DOUBLE;
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
    return sizeof(T) == 1   ? KILN_TYPE_INT8
           : sizeof(T) == 2 ? KILN_TYPE_INT16
           : sizeof(T) == 4 ? KILN_TYPE_INT32
                            : KILN_TYPE_INT64;
  return KILN_TYPE_OTHER;
}

// Passing by value drops qualifiers, __restrict__ among them.
template <class T> T unqualified(T value);

template <class Given> kiln_arg describe(const Given &value) {
  static_assert(!std::is_array_v<Given>,
                "an array here is the host's; pass a device pointer or a struct");
  using T = decltype(unqualified(value));
  static_assert(std::is_trivially_copyable_v<T>, "a kernel's argument is copied byte by byte");
  using untyped = const void *; // no named cast drops __restrict__ on clang
  return {untyped(&value), static_cast<uint32_t>(sizeof(T)),
          std::is_pointer_v<T> || std::is_null_pointer_v<T>,
          static_cast<uint8_t>(type_of<std::remove_cv_t<std::remove_pointer_t<T>>>())};
}

template <size_t N> struct arguments {
  kiln_arg items[N + 1];
};

template <class... T> arguments<sizeof...(T)> list(const T &...values) {
  return {{describe(values)..., {}}};
}

} // namespace kiln_detail

#define KILN_ARGS_(...) (::kiln_detail::address(::kiln_detail::list(__VA_ARGS__))->items)

#else

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression) */
#define KILN_IS_(type, code) type: code, type *: code, const type *: code
#define KILN_IS_INTEGER_(type, code) KILN_IS_(signed type, code), KILN_IS_(unsigned type, code)
#define KILN_TYPE_OF_(x)                                                                           \
  _Generic((x), KILN_IS_(float, KILN_TYPE_FLOAT), KILN_IS_(double, KILN_TYPE_DOUBLE),              \
           KILN_IS_(bool, KILN_TYPE_INT8), KILN_IS_(char, KILN_TYPE_INT8),                         \
           KILN_IS_INTEGER_(char, KILN_TYPE_INT8), KILN_IS_INTEGER_(short, KILN_TYPE_INT16),       \
           KILN_IS_INTEGER_(int, KILN_TYPE_INT32), KILN_IS_INTEGER_(long, KILN_TYPE_INT64),        \
           KILN_IS_INTEGER_(long long, KILN_TYPE_INT64), default: KILN_TYPE_OTHER)
#if __STDC_VERSION__ >= 202311L
#define KILN_IS_NULLPTR_(x) _Generic((x), nullptr_t: true, default: false)
#else
#define KILN_IS_NULLPTR_(x) false
#endif
#define KILN_IS_POINTER_(x)                                                                        \
  (__builtin_classify_type(x) == __builtin_classify_type((void *)0) || KILN_IS_NULLPTR_(x))
#define KILN_ARG_(x)                                                                               \
  {(__typeof__((void)0, (x))[1]){x}, sizeof(__typeof__((void)0, (x))), KILN_IS_POINTER_(x), KILN_TYPE_OF_(x)}
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

#define KILN_EACH_1_(x) KILN_ARG_(x)
#define KILN_EACH_2_(x, ...) KILN_ARG_(x), KILN_EACH_1_(__VA_ARGS__)
#define KILN_EACH_3_(x, ...) KILN_ARG_(x), KILN_EACH_2_(__VA_ARGS__)
#define KILN_EACH_4_(x, ...) KILN_ARG_(x), KILN_EACH_3_(__VA_ARGS__)
#define KILN_EACH_5_(x, ...) KILN_ARG_(x), KILN_EACH_4_(__VA_ARGS__)
#define KILN_EACH_6_(x, ...) KILN_ARG_(x), KILN_EACH_5_(__VA_ARGS__)
#define KILN_EACH_7_(x, ...) KILN_ARG_(x), KILN_EACH_6_(__VA_ARGS__)
#define KILN_EACH_8_(x, ...) KILN_ARG_(x), KILN_EACH_7_(__VA_ARGS__)
#define KILN_EACH_9_(x, ...) KILN_ARG_(x), KILN_EACH_8_(__VA_ARGS__)
#define KILN_EACH_10_(x, ...) KILN_ARG_(x), KILN_EACH_9_(__VA_ARGS__)
#define KILN_EACH_11_(x, ...) KILN_ARG_(x), KILN_EACH_10_(__VA_ARGS__)
#define KILN_EACH_12_(x, ...) KILN_ARG_(x), KILN_EACH_11_(__VA_ARGS__)
#define KILN_EACH_13_(x, ...) KILN_ARG_(x), KILN_EACH_12_(__VA_ARGS__)
#define KILN_EACH_14_(x, ...) KILN_ARG_(x), KILN_EACH_13_(__VA_ARGS__)
#define KILN_EACH_15_(x, ...) KILN_ARG_(x), KILN_EACH_14_(__VA_ARGS__)
#define KILN_EACH_16_(x, ...) KILN_ARG_(x), KILN_EACH_15_(__VA_ARGS__)
#define KILN_EACH_17_(x, ...) KILN_ARG_(x), KILN_EACH_16_(__VA_ARGS__)
#define KILN_EACH_18_(x, ...) KILN_ARG_(x), KILN_EACH_17_(__VA_ARGS__)
#define KILN_EACH_19_(x, ...) KILN_ARG_(x), KILN_EACH_18_(__VA_ARGS__)
#define KILN_EACH_20_(x, ...) KILN_ARG_(x), KILN_EACH_19_(__VA_ARGS__)
#define KILN_EACH_21_(x, ...) KILN_ARG_(x), KILN_EACH_20_(__VA_ARGS__)
#define KILN_EACH_22_(x, ...) KILN_ARG_(x), KILN_EACH_21_(__VA_ARGS__)
#define KILN_EACH_23_(x, ...) KILN_ARG_(x), KILN_EACH_22_(__VA_ARGS__)
#define KILN_EACH_24_(x, ...) KILN_ARG_(x), KILN_EACH_23_(__VA_ARGS__)
#define KILN_EACH_25_(x, ...) KILN_ARG_(x), KILN_EACH_24_(__VA_ARGS__)
#define KILN_EACH_26_(x, ...) KILN_ARG_(x), KILN_EACH_25_(__VA_ARGS__)
#define KILN_EACH_27_(x, ...) KILN_ARG_(x), KILN_EACH_26_(__VA_ARGS__)
#define KILN_EACH_28_(x, ...) KILN_ARG_(x), KILN_EACH_27_(__VA_ARGS__)
#define KILN_EACH_29_(x, ...) KILN_ARG_(x), KILN_EACH_28_(__VA_ARGS__)
#define KILN_EACH_30_(x, ...) KILN_ARG_(x), KILN_EACH_29_(__VA_ARGS__)
#define KILN_EACH_31_(x, ...) KILN_ARG_(x), KILN_EACH_30_(__VA_ARGS__)
#define KILN_EACH_32_(x, ...) KILN_ARG_(x), KILN_EACH_31_(__VA_ARGS__)
#define KILN_PICK_(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, \
  _17, _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, n, ...) KILN_EACH_##n##_
#define KILN_ARGS_(...) KILN_ARRAY_(kiln_arg, KILN_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, \
  25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(__VA_ARGS__))
/* clang-format on */

#endif
#endif
