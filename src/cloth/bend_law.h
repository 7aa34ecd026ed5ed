/* The formula for one hinge. Its energy is stiffness * (|kink| - rest_kink)^2 / 2. */
#ifndef FFX_CLOTH_BEND_LAW_H
#define FFX_CLOTH_BEND_LAW_H

/* In N/m: each vertex feels minus its weight times this times the kink, whose length is `size`. */
#define FFX_HINGE_PULL(size, rest_kink, stiffness)                                                 \
    ((stiffness) * (1.0f - (rest_kink) / ((size) + 1e-12f)))

#endif
