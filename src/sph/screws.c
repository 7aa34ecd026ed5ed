#include "sph/screws.h"

#include "core/memory.h"

/* The momentum of the weighted points per unit of entry `k` of a rigid motion. */
static ffx_screw momentum_of(const ffx_spread *spread, int k)
{
    const int a = k % 3, b = (k + 1) % 3, c = (k + 2) % 3;
    ffx_screw momentum = {0};
    if (k < 3) {
        momentum.at[a] = spread->weight;
        momentum.at[3 + b] = spread->first[c];
        momentum.at[3 + c] = -spread->first[b];
        return momentum;
    }
    momentum.at[b] = -spread->first[c];
    momentum.at[c] = spread->first[b];
    momentum.at[3 + a] = spread->second[b][b] + spread->second[c][c];
    momentum.at[3 + b] = -spread->second[a][b];
    momentum.at[3 + c] = -spread->second[a][c];
    return momentum;
}

/* Replaces each of `sides` by the weights of the columns that sum to it. Gauss and Jordan. */
static void solve_screws(ffx_screw columns[6], ffx_screw *sides, int count)
{
    for (int k = 0; k < 6; k++) {
        int pivot = k;
        for (int row = k + 1; row < 6; row++)
            pivot = fabs(columns[k].at[row]) > fabs(columns[k].at[pivot]) ? row : pivot;
        FFX_SWAP(columns[k].at[k], columns[k].at[pivot]);
        for (int j = k + 1; j < 6 + count; j++) {
            double *entries = j < 6 ? columns[j].at : sides[j - 6].at;
            FFX_SWAP(entries[k], entries[pivot]);
            entries[k] /= columns[k].at[k];
            for (int row = 0; row < 6; row++)
                entries[row] -= row == k ? 0 : columns[k].at[row] * entries[k];
        }
    }
}

static ffx_impulse impulse_of(const ffx_sph_dragged *body, const ffx_collider *collider,
                              ffx_screw load, double mass)
{
    ffx_screw moved = {{0, 0, 0, load.at[3], load.at[4], load.at[5]}};
    add_load(&moved, d3_difference(body->pivot, collider->posed.position), d3_load(load.at));
    ffx_impulse impulse;
    for (int axis = 0; axis < 3; axis++) {
        impulse.linear[axis] = mass * moved.at[axis];
        impulse.angular[axis] = mass * moved.at[3 + axis];
    }
    return impulse;
}

static ffx_screw response_to(const ffx_sph_dragged *body, const ffx_collider *collider,
                             ffx_screw load, double mass)
{
    const ffx_impulse impulse = impulse_of(body, collider, load, mass);
    const ffx_twist twist = ffx_collider_response(collider, &impulse);
    const ffx_precise spin = d3_load(twist.angular);
    const ffx_precise linear =
        d3_add_scaled(d3_load(twist.linear),
                      d3_cross(spin, d3_difference(body->pivot, collider->posed.position)), 1);
    return (ffx_screw){{linear.x, linear.y, linear.z, spin.x, spin.y, spin.z}};
}

/* A body that gives way eases the friction that moves it, so however light it cannot overshoot. */
void ffx_sph_dragged_find_yield(ffx_sph_dragged *body, const ffx_collider *collider, double mass)
{
    ffx_screw columns[6];
    for (int k = 0; k < 6; k++) {
        ffx_screw unit = {0};
        unit.at[k] = 1;
        body->yield[k] = response_to(body, collider, unit, mass);
        columns[k] = response_to(body, collider, momentum_of(&body->grips, k), mass);
        columns[k].at[k] += 1;
    }
    solve_screws(columns, body->yield, 6);
}

double ffx_sph_dragged_move(ffx_sph_dragged *body)
{
    double work = 0;
    body->motion = (ffx_screw){0};
    for (int k = 0; k < 36; k++) {
        const double part = body->yield[k / 6].at[k % 6] * body->load.at[k / 6];
        body->motion.at[k % 6] += part;
        work += part * body->load.at[k % 6];
    }
    return work;
}

void ffx_sph_dragged_push(const ffx_sph_dragged *body, ffx_collider *collider, double mass)
{
    ffx_screw friction = body->load;
    for (int k = 0; k < 6; k++) {
        const ffx_screw eased = momentum_of(&body->grips, k);
        for (int row = 0; row < 6; row++)
            friction.at[row] -= eased.at[row] * body->motion.at[k];
    }
    const ffx_impulse impulse = impulse_of(body, collider, friction, mass);
    ffx_collider_apply_impulse(collider, &impulse);
}

ffx_screw ffx_spread_motion(const ffx_spread *spread, ffx_screw momentum, double spacing)
{
    ffx_screw columns[6];
    for (int k = 0; k < 6; k++)
        columns[k] = momentum_of(spread, k);
    /* Points in a line have no inertia about it, and a device rounds their spread to floats. */
    for (int k = 3; k < 6; k++)
        columns[k].at[k] += 1e-6 * columns[k].at[k] + spacing * spacing;
    solve_screws(columns, &momentum, 1);
    return momentum;
}
