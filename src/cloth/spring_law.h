/* The formulas for one spring, as macros, so that they serve floats and wide floats alike.
 *
 * `h` is the substep, `rate` how fast the length grows, and `mobility` the sum of the inverse
 * masses of the two ends. An impulse is in N s, and pulls the ends together. */
#ifndef FFX_CLOTH_SPRING_LAW_H
#define FFX_CLOTH_SPRING_LAW_H

/* A spring shorter than this, in metres, has no direction. */
#define FFX_SPRING_LEAST_LENGTH 1e-12f

/* In newtons. Only the rate is damped, so rigid motion is not. */
#define FFX_SPRING_TENSION(length, rate, rest_length, stiffness, damping)                          \
    ((stiffness) * ((length) - (rest_length)) + (damping) * (rate))

/* XPBD's impulse is this load over this give: the update of Macklin, Mueller and Chentanez 2016,
 * times the stiffness, with the length linearised about the start of the substep. `viscosity` is
 * the damping, but at least the h * stiffness that an implicit step has by itself. `to_come` is the
 * stretch, in metres, that the rest of the sweep is expected to add. */
#define FFX_XPBD_LOAD(h, length, rate, to_come, rest_length, stiffness, viscosity)                 \
    ((h)*FFX_SPRING_TENSION(length, rate, rest_length, stiffness, viscosity) +                     \
     (viscosity) * (to_come))
#define FFX_XPBD_GIVE(h, viscosity, mobility) (1.0f + (h) * (viscosity) * (mobility))

/* The length at the end of the substep, if no other spring acts after this impulse. */
#define FFX_SPRING_NEXT_LENGTH(h, length, rate, impulse, mobility)                                 \
    ((length) + (h) * ((rate) - (impulse) * (mobility)))

/* The length that the strain limit allows. */
#define FFX_SPRING_LONGEST(rest_length, strain_limit)                                              \
    ((rest_length) * (1.0f + (strain_limit)) + FFX_SPRING_LEAST_LENGTH)

/* The impulse that shortens it to that within the substep, over its length. */
#define FFX_SPRING_LIMIT_FACTOR(h, length, longest, mobility)                                      \
    (((length) - (longest)) / ((h) * (mobility) * (length)))

#endif
