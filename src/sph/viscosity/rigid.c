/* The 6 by 6 systems of rigid motions in the viscosity solve. */
#include "sph/viscosity/rigid.h"

#include "core/memory.h"

/* The momentum of the weighted points per unit of entry `k` of a rigid motion. */
static ffx_spatial momentum_of(const ffx_point_moments *moments, int k)
{
    const int a = k % 3, b = (k + 1) % 3, c = (k + 2) % 3;
    ffx_spatial momentum = spatial_zero();
    if (k < 3) {
        momentum.linear[a] = moments->weight;
        momentum.angular[b] = moments->first[c];
        momentum.angular[c] = -moments->first[b];
        return momentum;
    }
    momentum.linear[b] = -moments->first[c];
    momentum.linear[c] = moments->first[b];
    momentum.angular[a] = moments->second[b][b] + moments->second[c][c];
    momentum.angular[b] = -moments->second[a][b];
    momentum.angular[c] = -moments->second[a][c];
    return momentum;
}

/* Gauss-Jordan elimination. Replaces each right-hand side by its solution, and overwrites
 * `columns`. */
static void solve_6x6(ffx_spatial columns[6], ffx_spatial *sides, int count)
{
    for (int k = 0; k < 6; k++) {
        int pivot = k;
        for (int row = k + 1; row < 6; row++)
            pivot = fabs(SPATIAL_AT(columns[k], row)) > fabs(SPATIAL_AT(columns[k], pivot)) ? row
                                                                                            : pivot;
        FFX_SWAP(SPATIAL_AT(columns[k], k), SPATIAL_AT(columns[k], pivot));
        for (int j = k + 1; j < 6 + count; j++) {
            ffx_spatial *other = j < 6 ? &columns[j] : &sides[j - 6];
            FFX_SWAP(SPATIAL_AT(*other, k), SPATIAL_AT(*other, pivot));
            SPATIAL_AT(*other, k) /= SPATIAL_AT(columns[k], k);
            for (int row = 0; row < 6; row++)
                SPATIAL_AT(*other, row) -=
                    row == k ? 0 : SPATIAL_AT(columns[k], row) * SPATIAL_AT(*other, k);
        }
    }
}

/* Turns a load about the pivot, per unit of a particle's mass, into an impulse about the collider's
 * position. */
static ffx_spatial impulse_of(const ffx_viscous_body *body, const ffx_collider *collider,
                              ffx_spatial load, double mass)
{
    ffx_spatial moved = spatial_zero();
    d3_store(moved.angular, d3_load(load.angular));
    spatial_add_at(&moved, d3_difference(body->pivot, collider->posed.position),
                   d3_load(load.linear));
    return spatial_scale(&moved, mass);
}

/* The change of the body's velocity, about the pivot. */
static ffx_spatial response_to(const ffx_viscous_body *body, const ffx_collider *collider,
                               ffx_spatial load, double mass)
{
    const ffx_spatial impulse = impulse_of(body, collider, load, mass);
    ffx_spatial change = ffx_collider_response(collider, &impulse);
    d3_store(change.linear,
             spatial_velocity_at(&change, d3_difference(body->pivot, collider->posed.position)));
    return change;
}

/* A body that moves lessens the friction that moves it. The response includes that, so even a light
 * body cannot overshoot. */
void ffx_viscous_body_find_response(ffx_viscous_body *body, const ffx_collider *collider,
                                    double mass)
{
    ffx_spatial columns[6];
    for (int k = 0; k < 6; k++) {
        ffx_spatial unit = spatial_zero();
        SPATIAL_AT(unit, k) = 1;
        body->response[k] = response_to(body, collider, unit, mass);
        columns[k] = response_to(body, collider, momentum_of(&body->drag_moments, k), mass);
        SPATIAL_AT(columns[k], k) += 1;
    }
    solve_6x6(columns, body->response, 6);
}

double ffx_viscous_body_move(ffx_viscous_body *body)
{
    double work = 0;
    body->motion = spatial_zero();
    for (int k = 0; k < 36; k++) {
        const double part =
            SPATIAL_AT(body->response[k / 6], k % 6) * SPATIAL_AT(body->load, k / 6);
        SPATIAL_AT(body->motion, k % 6) += part;
        work += part * SPATIAL_AT(body->load, k % 6);
    }
    return work;
}

void ffx_viscous_body_push(const ffx_viscous_body *body, ffx_collider *collider, double mass)
{
    ffx_spatial friction = body->load;
    for (int k = 0; k < 6; k++) {
        const ffx_spatial eased = momentum_of(&body->drag_moments, k);
        for (int row = 0; row < 6; row++)
            SPATIAL_AT(friction, row) -= SPATIAL_AT(eased, row) * SPATIAL_AT(body->motion, k);
    }
    const ffx_spatial impulse = impulse_of(body, collider, friction, mass);
    ffx_collider_apply_impulse(collider, &impulse);
}

ffx_spatial ffx_rigid_motion_of(const ffx_point_moments *moments, ffx_spatial momentum,
                                double spacing)
{
    ffx_spatial columns[6];
    for (int k = 0; k < 6; k++)
        columns[k] = momentum_of(moments, k);
    /* Points in a line have no inertia about it, and a device rounds their moments to floats. */
    for (int k = 3; k < 6; k++)
        SPATIAL_AT(columns[k], k) += 1e-6 * SPATIAL_AT(columns[k], k) + spacing * spacing;
    solve_6x6(columns, &momentum, 1);
    return momentum;
}
