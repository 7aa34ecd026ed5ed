#ifndef FFX_EXEC_DEVICE_EACH_H
#define FFX_EXEC_DEVICE_EACH_H

/* Applies `f` to each of up to 32 arguments. */
/* clang-format off */
#define FFX_EACH(f, ...) FFX_PICK(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, \
    20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(f, __VA_ARGS__)
#define FFX_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, \
    A, B, C, D, E, F, N, ...) FFX_EACH_##N
#define FFX_EACH_1(f, a) f(a)
#define FFX_EACH_2(f, a, ...) f(a) FFX_EACH_1(f, __VA_ARGS__)
#define FFX_EACH_3(f, a, ...) f(a) FFX_EACH_2(f, __VA_ARGS__)
#define FFX_EACH_4(f, a, ...) f(a) FFX_EACH_3(f, __VA_ARGS__)
#define FFX_EACH_5(f, a, ...) f(a) FFX_EACH_4(f, __VA_ARGS__)
#define FFX_EACH_6(f, a, ...) f(a) FFX_EACH_5(f, __VA_ARGS__)
#define FFX_EACH_7(f, a, ...) f(a) FFX_EACH_6(f, __VA_ARGS__)
#define FFX_EACH_8(f, a, ...) f(a) FFX_EACH_7(f, __VA_ARGS__)
#define FFX_EACH_9(f, a, ...) f(a) FFX_EACH_8(f, __VA_ARGS__)
#define FFX_EACH_10(f, a, ...) f(a) FFX_EACH_9(f, __VA_ARGS__)
#define FFX_EACH_11(f, a, ...) f(a) FFX_EACH_10(f, __VA_ARGS__)
#define FFX_EACH_12(f, a, ...) f(a) FFX_EACH_11(f, __VA_ARGS__)
#define FFX_EACH_13(f, a, ...) f(a) FFX_EACH_12(f, __VA_ARGS__)
#define FFX_EACH_14(f, a, ...) f(a) FFX_EACH_13(f, __VA_ARGS__)
#define FFX_EACH_15(f, a, ...) f(a) FFX_EACH_14(f, __VA_ARGS__)
#define FFX_EACH_16(f, a, ...) f(a) FFX_EACH_15(f, __VA_ARGS__)
#define FFX_EACH_17(f, a, ...) f(a) FFX_EACH_16(f, __VA_ARGS__)
#define FFX_EACH_18(f, a, ...) f(a) FFX_EACH_17(f, __VA_ARGS__)
#define FFX_EACH_19(f, a, ...) f(a) FFX_EACH_18(f, __VA_ARGS__)
#define FFX_EACH_20(f, a, ...) f(a) FFX_EACH_19(f, __VA_ARGS__)
#define FFX_EACH_21(f, a, ...) f(a) FFX_EACH_20(f, __VA_ARGS__)
#define FFX_EACH_22(f, a, ...) f(a) FFX_EACH_21(f, __VA_ARGS__)
#define FFX_EACH_23(f, a, ...) f(a) FFX_EACH_22(f, __VA_ARGS__)
#define FFX_EACH_24(f, a, ...) f(a) FFX_EACH_23(f, __VA_ARGS__)
#define FFX_EACH_25(f, a, ...) f(a) FFX_EACH_24(f, __VA_ARGS__)
#define FFX_EACH_26(f, a, ...) f(a) FFX_EACH_25(f, __VA_ARGS__)
#define FFX_EACH_27(f, a, ...) f(a) FFX_EACH_26(f, __VA_ARGS__)
#define FFX_EACH_28(f, a, ...) f(a) FFX_EACH_27(f, __VA_ARGS__)
#define FFX_EACH_29(f, a, ...) f(a) FFX_EACH_28(f, __VA_ARGS__)
#define FFX_EACH_30(f, a, ...) f(a) FFX_EACH_29(f, __VA_ARGS__)
#define FFX_EACH_31(f, a, ...) f(a) FFX_EACH_30(f, __VA_ARGS__)
#define FFX_EACH_32(f, a, ...) f(a) FFX_EACH_31(f, __VA_ARGS__)
/* clang-format on */

#endif
