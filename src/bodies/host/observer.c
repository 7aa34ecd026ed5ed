/* Two forecasts compete in each direction. If the host holds the body, its motion is steady and the
 * host's load varies to cancel the liquid's. If the body is free, the load is steady and the motion
 * varies. The ratio of the two forecasts' errors gives the mobility.
 *
 * Too much mobility only slows convergence, while too little makes a light body oscillate. That
 * oscillation is itself an error of the first forecast, and restores the mobility. */
#include "bodies/host/observer.h"

#define N FFX_SPATIAL_ENTRIES

/* The weight that the sums keep from one step to the next. The coupling's errors grow and decay by
 * the step, not by the second. */
#define FADING 0.7

/* For a host of mobility m the ratio of the errors is m / (1 - m). This factor keeps the estimate
 * well above the 3/4 m that stability needs. */
#define MOBILITY_MARGIN 3.0

/* Keeps the pressure equation of sealed liquid regular under a held lid. */
#define LEAST_MOBILITY 1e-4

/* No error is remembered as more than this multiple of the load now, or of the motion before it. So
 * a hold ends with its load, and a single impact on a resting body is forgotten at once. */
#define MEMORY_LIMIT 4.0

/* In m/s^2: the error of the motion at which the model is half given up for a free body, which is
 * stable with any host. A light body on a joint too stiff for the step would otherwise blow up. */
#define UNREST (12.0 * FFX_STANDARD_GRAVITY)

/* The shortest vector between `a` and `b`: the minmod limiter, for vectors. */
static ffx_spatial minmod(ffx_spatial a, ffx_spatial b)
{
    const ffx_spatial along = spatial_add_scaled(b, a, -1);
    const double squared = spatial_dot(&along, &along);
    const double fraction = squared > 0 ? -spatial_dot(&a, &along) / squared : 0;
    return spatial_add_scaled(a, along, fmax(0, fmin(fraction, 1)));
}

/* The part of steps[0] that no fraction of steps[1] explains. */
static ffx_spatial surprise_of(const ffx_spatial *steps)
{
    return minmod(steps[0], spatial_add_scaled(steps[0], steps[1], -1));
}

static ffx_matrix6 with_error(const ffx_matrix6 *sum, ffx_spatial error)
{
    return ffx_matrix6_add_scaled(ffx_matrix6_outer(error), sum, FADING);
}

static void add_power(ffx_spatial *sum, ffx_spatial v)
{
    for (int k = 0; k < N; k++)
        SPATIAL_AT(*sum, k) = FADING * SPATIAL_AT(*sum, k) + SPATIAL_AT(v, k) * SPATIAL_AT(v, k);
}

/* Whether so little of `motion` is along `load` that the mobility there would be below 1. */
static bool is_across(ffx_spatial motion, ffx_spatial load)
{
    return MOBILITY_MARGIN * fabs(spatial_dot(&motion, &load)) < spatial_dot(&load, &load);
}

/* Drag, wind and motors vary the load too, but the motion then varies with it. A hold's load varies
 * to answer the solver, which leaves the motion along it as it was. Without such an answer, the
 * only sign of a hold is that the body has stopped along its load. */
static void add_load_error(ffx_observer *observer, const ffx_observed_step *step,
                           ffx_spatial motion_change)
{
    const ffx_spatial load = observer->loads[0], error = surprise_of(observer->loads);
    const bool stands = is_across(step->motion, load) && is_across(step->pace, load);
    if (!step->touched && !stands) {
        observer->load_surprise = (ffx_matrix6){0};
        return;
    }
    const bool answers = step->touched && is_across(motion_change, error);
    observer->load_surprise =
        with_error(&observer->load_surprise, answers ? error : spatial_zero());
    if (stands) {
        const double stopped = fabs(spatial_dot(&motion_change, &load)) / spatial_dot(&load, &load);
        const ffx_matrix6 stop = ffx_matrix6_outer(spatial_scale(&load, fmin(stopped, 1)));
        observer->load_surprise = ffx_matrix6_add_scaled(observer->load_surprise, &stop, 1);
    }
}

void ffx_observer_add_step(ffx_observer *observer, const ffx_observed_step *step, double noise)
{
    const ffx_spatial load = spatial_add_scaled(step->motion, step->free, -1);
    ffx_spatial *motions = observer->motions, *loads = observer->loads;
    /* Before its first step a body counts as free. */
    const bool is_first = spatial_norm(motions[0]) == 0 && spatial_norm(loads[0]) == 0;
    const ffx_spatial change = is_first ? load : spatial_add_scaled(step->motion, motions[0], -1);
    for (int k = FFX_OBSERVED_STEPS - 1; k > 0; k--) {
        motions[k] = motions[k - 1];
        loads[k] = loads[k - 1];
    }
    motions[0] = step->motion;
    loads[0] = spatial_norm(load) > noise ? load : spatial_zero();
    /* The motion's latest error counts in full, and joins the sum only one step later. */
    observer->motion_surprise = with_error(
        &observer->motion_surprise,
        spatial_limited(surprise_of(motions + 1), MEMORY_LIMIT * spatial_norm(motions[2])));
    add_load_error(observer, step, change);
    const ffx_spatial limited = minmod(loads[0], loads[1]);
    add_power(&observer->load_power, limited);
    add_power(&observer->change_power, spatial_add_scaled(limited, minmod(loads[1], loads[2]), -1));
}

void ffx_observer_turn(ffx_observer *observer, const ffx_matrix6 *rotation)
{
    for (int k = 0; k < FFX_OBSERVED_STEPS; k++) {
        observer->motions[k] = ffx_matrix6_times(rotation, observer->motions[k]);
        observer->loads[k] = ffx_matrix6_times(rotation, observer->loads[k]);
    }
    observer->motion_surprise = ffx_matrix6_sandwich(rotation, &observer->motion_surprise);
    observer->load_surprise = ffx_matrix6_sandwich(rotation, &observer->load_surprise);
}

/* Shrinks the load's errors to what the present load allows along each axis. */
static void limit_load_errors(ffx_observer *observer, const ffx_basis6 *basis)
{
    double factors[N];
    for (int k = 0; k < N; k++) {
        const double error = sqrt(ffx_matrix6_quadratic(&observer->load_surprise, basis->axes[k]));
        const double most = MEMORY_LIMIT * fabs(spatial_dot(&basis->axes[k], &observer->loads[0]));
        factors[k] = error > most ? most / error : 1;
    }
    const ffx_matrix6 shrink = ffx_matrix6_compose(basis, factors);
    observer->load_surprise = ffx_matrix6_sandwich(&shrink, &observer->load_surprise);
}

/* From 1 for a body that moves smoothly to 0 for one that shakes. */
static double confidence_of(const ffx_matrix6 *motion_errors)
{
    double shaking = 0;
    for (int k = 0; k < N; k++)
        shaking += SPATIAL_AT(motion_errors->rows[k], k) / (UNREST * UNREST);
    return 1 / (1 + shaking * shaking);
}

/* The load that will go on along an axis. An impact does not, and repeating a load that swings from
 * step to step would feed the swing. To scale the entries instead would turn a joint's load into
 * its free directions. */
static double lasting_load(const ffx_observer *observer, ffx_spatial axis)
{
    const ffx_spatial load = minmod(observer->loads[0], observer->loads[1]);
    double power = 0, swing = 0;
    for (int k = 0; k < N; k++) {
        const double weight = SPATIAL_AT(axis, k) * SPATIAL_AT(axis, k);
        power += weight * SPATIAL_AT(observer->load_power, k);
        swing += 2 * weight * SPATIAL_AT(observer->change_power, k);
    }
    return swing < power ? (1 - swing / power) * spatial_dot(&axis, &load) : 0;
}

ffx_host_model ffx_observer_predict(ffx_observer *observer, double noise)
{
    if (spatial_norm(observer->loads[0]) == 0) {
        observer->load_surprise = (ffx_matrix6){0};
        return (ffx_host_model){.is_free = true};
    }
    const ffx_matrix6 motion_errors =
        with_error(&observer->motion_surprise, surprise_of(observer->motions));
    /* A joint's held directions have positive eigenvalues here, and its free ones negative. */
    const ffx_basis6 basis = ffx_matrix6_eigenvectors(ffx_matrix6_add_scaled(
        observer->load_surprise, &motion_errors, -MOBILITY_MARGIN * MOBILITY_MARGIN));
    limit_load_errors(observer, &basis);

    const double confidence = confidence_of(&motion_errors);
    const ffx_spatial motion = minmod(observer->motions[0], observer->motions[1]);
    ffx_host_model model = {0};
    double mobilities[N];
    for (int k = 0; k < N; k++) {
        const ffx_spatial axis = basis.axes[k];
        const double held = sqrt(ffx_matrix6_quadratic(&observer->load_surprise, axis));
        /* A rope that has snapped taut holds as soon as the motion along it has ended. */
        const double recent = fmax(fabs(spatial_dot(&axis, &observer->motions[0])),
                                   fabs(spatial_dot(&axis, &observer->motions[1])));
        const double error =
            fmin(sqrt(ffx_matrix6_quadratic(&motion_errors, axis)), MEMORY_LIMIT * recent);
        const double free = MOBILITY_MARGIN * (error + noise);
        const double mobility = free < held ? fmax(free / held, LEAST_MOBILITY) : 1;
        /* Held directions keep their motion, and free ones their load. */
        const double drive =
            (1 - mobility) * spatial_dot(&axis, &motion) + mobility * lasting_load(observer, axis);
        mobilities[k] = 1 - confidence * (1 - mobility);
        model.drive = spatial_add_scaled(model.drive, axis, confidence * drive);
    }
    model.mobility = ffx_matrix6_compose(&basis, mobilities);
    return model;
}
