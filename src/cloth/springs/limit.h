/* How stiff the strain limit is. The device compiles this too. */
#ifndef FFX_CLOTH_SPRINGS_LIMIT_H
#define FFX_CLOTH_SPRINGS_LIMIT_H

/* The fraction of a spring's excess length that a substep removes, and what it adds to that for the
 * excess beyond the knee. Their sum is at most 1, or a sweep would overshoot. */
typedef struct ffx_limit_share {
    float scale, beyond_knee;
} ffx_limit_share;

/* The same through a run, in which the sum goes from `first` to `last`. */
typedef struct ffx_limit_ramp {
    float scale, first, last;
} ffx_limit_ramp;

#endif
