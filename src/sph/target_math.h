/* A particle's target density, at which its pressure begins. It is the rest density, except where
 * pressure could not make room: in liquid that is new, pinched or shut in. The device compiles this
 * too. */
#ifndef FFX_SPH_TARGET_MATH_H
#define FFX_SPH_TARGET_MATH_H

#include "sph/pair_math.h"

/* A pinched particle's target density is this much above its density, so that it has no
 * pressure. */
#define PINCHED_MARGIN 0.5f

/* That margin then eases away, unless the solids' density falls below this or their slope per
 * spacing rises above that. A particle that was free every other substep would kick the solids. */
#define RELEASING_DENSITY 0.3f
#define RELEASING_SLOPE 2.0f

/* Solids have crushed a particle that is this much above its target density onto others. Pressure
 * could not part such a clump, and would only grow, so it counts as new liquid. */
#define CRUSHED 0.5f

/* Within this of its target density, only DFSPH's density solve acts on the interior, since any
 * feedback from density to velocity makes a wide pool ring. */
#define DEAD_BAND 0.012f

/* Open liquid has at most this many times its hydrostatic pressure, apart from open_pressure. */
#define MAX_HEAD 1.1f
/* Liquid with more is shut in, and keeps its compression beyond DEAD_BAND. From YIELD_OVERLOAD
 * times as much it is being squeezed. Its target density then rises to YIELD_MARGIN above its
 * density, so that the divergence solve lets the pressure go. */
#define YIELD_OVERLOAD 2.0f
#define YIELD_MARGIN 0.03f

/* The pressure over the most that liquid which is open to the air could have at a position. */
FFX_INLINE wide overload_at(const ffx_sph_model *model, wide3 position, wide pressure)
{
    const wide head =
        wide3_dot(wide3_sub(position, wide3_set(model->summit)), wide3_set(model->gravity));
    return pressure / (model->open_pressure + MAX_HEAD * wide_positive_part(head));
}

/* The next target density, from the previous one (`before`), the `last` substep's density in
 * kg/m^3, and the present `density`. ffx_sph_liquid says what a target of 0 or less means. */
FFX_INLINE wide next_target_density(const ffx_sph_model *model, wide_solids solids, wide before,
                                    wide last, wide density, wide overload, float dt)
{
    if (wide_bits(before < 0)) {
        const wide jump =
            wide_positive_part(density - wide_max(last / model->rest_density, -before));
        before = wide_select(before < 0, jump - before, before);
    }
    const wide slope2 = squared_slope(model, solids);
    const wide_int afresh = (before == 0) | (density > before + CRUSHED);
    const wide_int in_gap =
        (solids.density > RELEASING_DENSITY) & (slope2 < RELEASING_SLOPE * RELEASING_SLOPE);
    const wide_int yields = overload > (model->may_yield ? YIELD_OVERLOAD : INFINITY);
    const wide rate =
        wide_select(yields, wide_set(model->easing_rate), wide_set(-model->easing_rate));
    const wide most = density + wide_select(in_gap, wide_set(PINCHED_MARGIN),
                                            wide_keep(yields, wide_set(YIELD_MARGIN)));
    const wide least = wide_max(wide_keep(overload > 1, density - DEAD_BAND), wide_set(1));
    const wide eased = wide_select(afresh, density, wide_min(before + rate * dt, most));
    return wide_select(IS_PINCHED(solids.density, slope2), density + PINCHED_MARGIN,
                       wide_max(eased, least));
}

#endif
