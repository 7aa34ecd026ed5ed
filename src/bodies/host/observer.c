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
 * above the 3/4 m that stability needs. */
#define MOBILITY_MARGIN 2.0

/* Keeps the pressure equation of sealed liquid regular under a held lid. */
#define LEAST_MOBILITY 1e-4

/* No remembered error may exceed these multiples of the present load and motion. So a hold ends
 * with its load, and an impact is forgotten once the body rests. */
#define LOAD_MEMORY 4.0
#define MOTION_MEMORY 8.0

/* The shortest vector between `a` and `b`: the minmod limiter, for vectors. */
static ffx_spatial minmod(ffx_spatial a, ffx_spatial b)
{
    const ffx_spatial along = spatial_add_scaled(b, a, -1);
    const double squared = spatial_dot(&along, &along);
    const double fraction = squared > 0 ? -spatial_dot(&a, &along) / squared : 0;
    return spatial_add_scaled(a, along, fmax(0, fmin(fraction, 1)));
}

/* Adds the part of `now` that no fraction of `before` explains. */
static void add_surprise(ffx_matrix6 *sum, ffx_spatial now, ffx_spatial before)
{
    const ffx_spatial surprise = minmod(now, spatial_add_scaled(now, before, -1));
    *sum = ffx_matrix6_add_scaled(ffx_matrix6_outer(surprise), sum, FADING);
}

static void add_power(ffx_spatial *sum, ffx_spatial v)
{
    for (int k = 0; k < N; k++)
        SPATIAL_AT(*sum, k) = FADING * SPATIAL_AT(*sum, k) + SPATIAL_AT(v, k) * SPATIAL_AT(v, k);
}

void ffx_observer_add_step(ffx_observer *observer, ffx_spatial motion, ffx_spatial free,
                           double noise)
{
    const ffx_spatial load = spatial_add_scaled(motion, free, -1);
    ffx_spatial *motions = observer->motions, *loads = observer->loads;
    for (int k = FFX_OBSERVED_STEPS - 1; k > 0; k--) {
        motions[k] = motions[k - 1];
        loads[k] = loads[k - 1];
    }
    motions[0] = motion;
    loads[0] = spatial_norm(load) > noise ? load : spatial_zero();
    add_surprise(&observer->motion_surprise, motions[0], motions[1]);
    add_surprise(&observer->load_surprise, loads[0], loads[1]);
    const ffx_spatial limited = minmod(loads[0], loads[1]);
    add_power(&observer->load_power, limited);
    add_power(&observer->change_power, spatial_add_scaled(limited, minmod(loads[1], loads[2]), -1));
}

/* Shrinks the errors in `sum` to at most `most` along each axis, and gives their sizes. */
static void limit_errors(ffx_matrix6 *sum, const ffx_basis6 *basis, const double most[N],
                         double errors[N])
{
    double factors[N];
    for (int k = 0; k < N; k++) {
        const double error = sqrt(ffx_matrix6_quadratic(sum, basis->axes[k]));
        errors[k] = fmin(error, most[k]);
        factors[k] = error > most[k] ? most[k] / error : 1;
    }
    const ffx_matrix6 shrink = ffx_matrix6_compose(basis, factors);
    *sum = ffx_matrix6_sandwich(&shrink, sum);
}

static ffx_matrix6 estimate_mobility(ffx_observer *observer, double noise)
{
    /* A joint's held directions have positive eigenvalues here, and its free ones negative. */
    const ffx_basis6 basis = ffx_matrix6_eigenvectors(ffx_matrix6_add_scaled(
        observer->load_surprise, &observer->motion_surprise, -MOBILITY_MARGIN * MOBILITY_MARGIN));
    double most_load[N], most_motion[N], load_errors[N], motion_errors[N], mobilities[N];
    for (int k = 0; k < N; k++) {
        const ffx_spatial *axis = &basis.axes[k];
        const ffx_spatial *motions = observer->motions;
        /* The earlier steps bridge the moment at which an oscillation passes through 0. */
        const double earlier = fmin(fabs(spatial_dot(axis, &motions[1])), fabs(spatial_dot(axis, &motions[2])));
        most_load[k] = LOAD_MEMORY * fabs(spatial_dot(axis, &observer->loads[0]));
        most_motion[k] = MOTION_MEMORY * hypot(spatial_dot(axis, &motions[0]), earlier);
    }
    limit_errors(&observer->load_surprise, &basis, most_load, load_errors);
    limit_errors(&observer->motion_surprise, &basis, most_motion, motion_errors);
    for (int k = 0; k < N; k++) {
        const double yield = MOBILITY_MARGIN * (motion_errors[k] + noise);
        mobilities[k] = yield < load_errors[k] ? fmax(yield / load_errors[k], LEAST_MOBILITY) : 1;
    }
    return ffx_matrix6_compose(&basis, mobilities);
}

/* The load that will go on. An impact does not, and repeating a load that swings from step to step
 * would feed the swing. */
static ffx_spatial lasting_load(const ffx_observer *observer)
{
    ffx_spatial load = minmod(observer->loads[0], observer->loads[1]);
    for (int k = 0; k < N; k++) {
        const double power = SPATIAL_AT(observer->load_power, k),
                     swing = 2 * SPATIAL_AT(observer->change_power, k);
        SPATIAL_AT(load, k) *= swing < power ? 1 - swing / power : 0;
    }
    return load;
}

ffx_host_model ffx_observer_predict(ffx_observer *observer, double noise)
{
    if (spatial_norm(observer->loads[0]) == 0) {
        observer->load_surprise = (ffx_matrix6){0};
        return (ffx_host_model){.is_free = true};
    }
    ffx_host_model model = {.mobility = estimate_mobility(observer, noise)};
    /* Held directions keep their motion, and free ones their load. */
    const ffx_spatial motion = minmod(observer->motions[0], observer->motions[1]);
    const ffx_spatial difference = spatial_add_scaled(lasting_load(observer), motion, -1);
    model.drive = spatial_add_scaled(motion, ffx_matrix6_times(&model.mobility, difference), 1);
    return model;
}
