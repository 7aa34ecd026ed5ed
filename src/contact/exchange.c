/* The schedule of the exchange between a liquid and a movable boundary. */
#include "contact/exchange.h"

enum {
    MAX_CONTACT_SUBSTEPS = 10000
};

/* The length of a contact substep, in seconds. It suits contacts of the root mean square stiffness.
 * The few that are far stiffer, such as those on slivers, are softened. */
static double stable_substep(const ffx_boundary *boundary, ffx_penalty_rates rates)
{
    const double length = sqrt(0.5 / fmin(rates.highest, rates.root_mean_square));
    /* A whole number of the boundary's own substeps wastes none of them. */
    const double own = boundary->stable_substep;
    return length > own ? floor(length / own) * own : length;
}

static ffx_status count_substeps(const ffx_boundary *boundary, ffx_penalty_rates rates, double dt,
                                 uint32_t *count)
{
    const double needed =
        rates.highest > 0 ? fmax(ceil(dt / stable_substep(boundary, rates)), 1) : 1;
    if (!(needed <= MAX_CONTACT_SUBSTEPS))
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the cloth needs %g contact substeps in each of the liquid's, but at most "
                        "%d are allowed; raise its areal_density or lower its stiffness",
                        needed, MAX_CONTACT_SUBSTEPS);
    *count = (uint32_t)needed;
    return FFX_OK;
}

ffx_status ffx_exchange_run(const ffx_exchange_passes *passes, void *job, ffx_boundary *boundary,
                            double dt, float friction_rate)
{
    const float whole = max_f((float)dt, 1e-20f);
    ffx_penalty_rates rates = {0, 0};
    FFX_TRY(passes->load_flow(job, whole, &rates));
    uint32_t count = 1;
    FFX_TRY(count_substeps(boundary, rates, dt, &count));

    const float length = whole / (float)count;
    bool redo = false;
    do {
        for (uint32_t k = 0; k < count; k++) {
            passes->apply_forces(
                job, (ffx_contact_substep){(float)k * length, length, whole, friction_rate});
            FFX_TRY(passes->advance_boundary(job, dt / count));
        }
        if (passes->check)
            FFX_TRY(passes->check(job, &redo));
    } while (redo);
    boundary->counts.substeps += count;
    passes->store_flow(job);
    return FFX_OK;
}
