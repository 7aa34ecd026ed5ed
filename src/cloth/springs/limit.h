/* How stiff the strain limit is. The device compiles this too. */
#ifndef FFX_CLOTH_SPRINGS_LIMIT_H
#define FFX_CLOTH_SPRINGS_LIMIT_H

/* The fraction of a spring's excess length that a substep removes, and what it adds to that for the
 * excess beyond the knee. Their sum is at most 1, or a sweep would overshoot. */
typedef struct ffx_limit_share {
    float scale, beyond_knee;
    float knee; /* How far it is beyond the limit's length, as a fraction of that. */
} ffx_limit_share;

#endif
