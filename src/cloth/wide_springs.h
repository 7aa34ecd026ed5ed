/* What the cloth's vector kernels share. Only *_simd.c files include this. */
#ifndef FFX_CLOTH_WIDE_SPRINGS_H
#define FFX_CLOTH_WIDE_SPRINGS_H

#include "core/wide.h"

#include "cloth/solver.h"
#include "cloth/spring_law.h"

FFX_INLINE float *floats(ffx_cloth_vector *records)
{
    return (float *)records;
}

FFX_INLINE void quad_add_to(float *record, quad value)
{
    quad_store(record, quad_load(record) + value);
}

FFX_INLINE wide length_of(wide3 span)
{
    return wide_max(wide_sqrt(wide3_dot(span, span)), wide_set(FFX_SPRING_LEAST_LENGTH));
}

typedef struct spring_spans {
    wide3 span; /* From end a to end b. */
    wide length, inverse_length;
} spring_spans;

FFX_INLINE spring_spans measure(wide3 span)
{
    const wide length = length_of(span);
    return (spring_spans){span, length, 1 / length};
}

/* The force on end a. `motion` is the velocity of b relative to a. */
FFX_INLINE wide3 spring_pull(spring_spans spans, wide3 motion, wide rest_length, wide stiffness,
                             wide damping)
{
    const wide rate = wide3_dot(motion, spans.span) * spans.inverse_length;
    const wide tension = FFX_SPRING_TENSION(spans.length, rate, rest_length, stiffness, damping);
    return wide3_scale(spans.span, tension * spans.inverse_length);
}

#endif
