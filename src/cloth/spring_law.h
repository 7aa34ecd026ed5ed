/* The formulas for one spring, as macros, so that they serve floats and wide floats alike. */
#ifndef FFX_CLOTH_SPRING_LAW_H
#define FFX_CLOTH_SPRING_LAW_H

/* A spring shorter than this, in metres, has no direction. */
#define FFX_SPRING_LEAST_LENGTH 1e-12f

/* In newtons. `rate` is how fast the length grows, so rigid motion is not damped. */
#define FFX_SPRING_TENSION(length, rate, rest_length, stiffness, damping)                          \
    ((stiffness) * ((length) - (rest_length)) + (damping) * (rate))

/* Metres beyond the strain limit; negative within it. */
#define FFX_SPRING_EXCESS(length, rest_length, strain_limit)                                       \
    ((length) - (rest_length) * (1.0f + (strain_limit)))

/* In kg m. Moving each end inwards by its inverse mass times this takes up the excess. */
#define FFX_SPRING_MOMENT(excess, inverse_mass_a, inverse_mass_b)                                  \
    ((excess) / ((inverse_mass_a) + (inverse_mass_b)))

#endif
