/* What differs between compilers and processors: format checks and byte order. */
#ifndef FFX_PLATFORM_COMPILER_H
#define FFX_PLATFORM_COMPILER_H

#include <stdint.h>

/* Checks a function's arguments as printf's. MinGW's GCC would check them by the rules of
 * Microsoft's old runtime, which lacks %zu, though it links a printf of its own that has it. */
#if defined(__MINGW32__) && !defined(__clang__)
#define FFX_PRINTF_LIKE(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define FFX_PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#endif

#define FFX_IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

static inline uint32_t ffx_to_little_endian(uint32_t bits)
{
    return FFX_IS_LITTLE_ENDIAN ? bits : __builtin_bswap32(bits);
}

static inline uint32_t ffx_to_big_endian(uint32_t bits)
{
    return FFX_IS_LITTLE_ENDIAN ? __builtin_bswap32(bits) : bits;
}

#endif
