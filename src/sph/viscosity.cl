/* The passes of the implicit viscosity solve. A thread takes one particle. */
#include "sph/viscosity.clh"

#include "sph/descent_math.h"
#include "sph/sph.clh"
#include "sph/viscosity_math.h"
#include "sph/wall_math.h"

/* Sets the residual to the friction of walls and nozzles, `motions` to the velocity and the
 * suction, and the direction to the last change. */
KERNEL grip_particles(ffx_sph_model model, ffx_liquid liquid, uint32_t column, uint32_t nozzle,
                      float nozzle_grip, GLOBAL float *state,
                      GLOBAL const ffx_sph_contact *contacts, GLOBAL const uint32_t *contact_counts,
                      GLOBAL const ffx_vec4 *next_velocity, GLOBAL ffx_vec4 *motions,
                      GLOBAL ffx_vec4 *direction, GLOBAL ffx_vec4 *residual)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const ffx_row row = row_of(&liquid, state, i);
    motions[i] = (ffx_vec4){ffx_row_vector(row, FFX_VELOCITY_COLUMN), *ffx_row_at(row, column + 3)};
    direction[i] = (ffx_vec4){finite_or_zero(ffx_row_vector(row, column)), 0};

    float grip = 0;
    for (uint32_t k = 0; k < contact_counts[i]; k++) {
        const ffx_sph_contact contact = contacts[contact_place(&liquid, i, k)];
        if (contact.collider == FFX_SPH_WALL)
            grip +=
                max_f(grip_of(&model, model.config.wall_friction, contact.slope, 0) * liquid.dt, 0);
    }
    const ffx_vec3 velocity = next_velocity[i].xyz;
    ffx_vec3 friction = v3_scale(velocity, -grip);
    if (nozzle != FFX_NO_COLUMN && *ffx_row_at(row, nozzle + 3) > 0) {
        grip += nozzle_grip;
        friction =
            v3_add_scaled(friction, v3_sub(ffx_row_vector(row, nozzle), velocity), nozzle_grip);
    }
    residual[i] = (ffx_vec4){friction, grip};
}

/* It also clears the change. */
KERNEL add_pair_forces(ffx_sph_model model, ffx_liquid liquid, GLOBAL const uint32_t *lists,
                       GLOBAL const uint32_t *degrees, GLOBAL const ffx_vec4 *places,
                       GLOBAL const ffx_vec4 *motions, GLOBAL const ffx_vec4 *next_velocity,
                       GLOBAL ffx_vec4 *residual, GLOBAL ffx_vec4 *change)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const viscous_law law = viscous_law_of(&model, liquid.dt);
    const ffx_vec3 point = places[i].xyz, velocity = next_velocity[i].xyz;
    const ffx_vec4 own = motions[i];
    ffx_vec3 sum = v3_all(0);
    FOR_NEIGHBOURS (j, &liquid, lists, degrees, i) {
        const ffx_vec4 place = places[*j], other = motions[*j], next = next_velocity[*j];
        const ffx_vec3 offset = v3_sub(point, place.xyz);
        sum = add_resistance(sum, law, SWING, offset, v3_sub(other.xyz, own.xyz), 0);
        sum = add_resistance(sum, law, PULL, offset, v3_sub(next.xyz, velocity), own.w + other.w);
    }
    residual[i].xyz = v3_add_scaled(residual[i].xyz, sum, law.kick);
    change[i] = (ffx_vec4){v3_all(0), 0};
}

/* Every thread of a group calls this together. It gives all of them two totals. */
static inline void share_totals(TO_SHARED float *totals, GLOBAL const ffx_exact_sum *tallies)
{
    if (index_in_group() < 2)
        totals[index_in_group()] = exact_sum_value(tallies + index_in_group());
    sync_group();
}

/* One thread writes down what all have decided from the last round's sums. */
static inline void open_round(GLOBAL ffx_viscous_board *board, uint32_t round, bool stop,
                              bool balanced, float residual2)
{
    board->outcome.stopped = stop;
    board->outcome.balanced = balanced;
    board->begun = round + !stop;
    board->residual2[round % 2] = residual2;
}

/* Stops the solve, or else turns the direction, and its product with the matrix of colliders that
 * are held still. */
KERNEL multiply(ffx_sph_model model, ffx_liquid liquid, uint32_t round,
                GLOBAL ffx_viscous_board *board, GLOBAL const uint32_t *lists,
                GLOBAL const uint32_t *degrees, GLOBAL const ffx_vec4 *places,
                GLOBAL const ffx_vec4 *residual, GLOBAL ffx_vec4 *direction,
                GLOBAL ffx_vec4 *product)
{
    GROUP_SCRATCH(scratch, 2);
    SHARED float left[2];
    const uint32_t i = thread_index(), own = round % 2, other = 1 - own;
    share_totals(left, board->sums[other] + FFX_SUM_RESIDUAL2);
    const bool running = board->outcome.finished == round;
    const bool balanced = is_balanced(&model, liquid.dt, liquid.count, left[0], left[1]);
    const bool stop = round > 0 && (balanced || round > (uint32_t)model.config.max_iterations);
    if (running && i == 0) {
        open_round(board, round, stop, balanced, left[0]);
        exact_sum_clear(board->sums[own] + FFX_SUM_RESIDUAL2);
        exact_sum_clear(board->sums[own] + FFX_SUM_CHANGE2);
    }

    float sums[2] = {0, 0};
    if (running && !stop && i < liquid.count) {
        GLOBAL const ffx_vec4 *source = round == 0 ? direction : residual;
        const viscous_law law = viscous_law_of(&model, liquid.dt);
        const ffx_vec4 unbalanced = residual[i];
        const ffx_vec3 point = places[i].xyz;
        ffx_vec3 along = source[i].xyz, sum = v3_all(0);
        FOR_NEIGHBOURS (j, &liquid, lists, degrees, i) {
            const ffx_vec4 place = places[*j], theirs = source[*j];
            sum = add_resistance(sum, law, STRETCH, v3_sub(point, place.xyz),
                                 v3_sub(theirs.xyz, along), 0);
        }
        ffx_vec3 image = v3_add_scaled(v3_scale(along, 1 + unbalanced.w), sum, -law.kick);
        if (round > 1) {
            const float share = left[0] / board->residual2[other];
            along = v3_add_scaled(along, direction[i].xyz, share);
            image = v3_add_scaled(image, product[i].xyz, share);
        }
        if (round > 0)
            direction[i] = (ffx_vec4){along, 0};
        product[i] = (ffx_vec4){image, 0};
        sums[0] = v3_dot(along, image);
        sums[1] = v3_dot(along, unbalanced.xyz);
    }
    group_report(scratch, sums, board->sums[own] + FFX_SUM_CURVATURE, 2, NULL, 0);
}

KERNEL advance(uint32_t count, uint32_t round, GLOBAL ffx_viscous_board *board,
               GLOBAL const ffx_vec4 *direction, GLOBAL const ffx_vec4 *product,
               GLOBAL ffx_vec4 *residual, GLOBAL ffx_vec4 *change)
{
    GROUP_SCRATCH(scratch, 2);
    SHARED float aim[2];
    const uint32_t i = thread_index(), own = round % 2, other = 1 - own;
    share_totals(aim, board->sums[own] + FFX_SUM_CURVATURE);
    const bool running = board->begun > round;
    if (running && i == 0) {
        board->outcome.finished = round + 1;
        exact_sum_clear(board->sums[other] + FFX_SUM_CURVATURE);
        exact_sum_clear(board->sums[other] + FFX_SUM_DESCENT);
    }

    float squares[2] = {0, 0};
    if (running && i < count) {
        const float stride = best_stride(aim[1], aim[0]);
        const ffx_vec3 left = v3_add_scaled(residual[i].xyz, product[i].xyz, -stride);
        const ffx_vec3 changed = v3_add_scaled(change[i].xyz, direction[i].xyz, stride);
        residual[i].xyz = left;
        change[i] = (ffx_vec4){changed, 0};
        squares[0] = v3_dot(left, left);
        squares[1] = v3_dot(changed, changed);
    }
    group_report(scratch, squares, board->sums[own] + FFX_SUM_RESIDUAL2, 2, NULL, 0);
}

KERNEL weigh_whole(uint32_t count, GLOBAL ffx_viscous_board *board, GLOBAL const ffx_vec4 *places,
                   GLOBAL const ffx_vec4 *residual)
{
    GROUP_SCRATCH(scratch, FFX_SPREAD_PARTS + FFX_SCREW_PARTS);
    const uint32_t i = thread_index();
    const bool counts = i < count && board->outcome.stopped;
    const ffx_vec3 arm = counts ? v3_sub(places[i].xyz, places[0].xyz) : v3_all(0);
    float parts[FFX_SPREAD_PARTS + FFX_SCREW_PARTS];
    put_spread(parts, arm, counts ? 1 + residual[i].w : 0);
    put_load(parts + FFX_SPREAD_PARTS, arm, counts ? residual[i].xyz : v3_all(0));
    group_report(scratch, parts, board->outcome.whole, FFX_SPREAD_PARTS + FFX_SCREW_PARTS, NULL, 0);
}

KERNEL apply_change(ffx_liquid liquid, uint32_t column, ffx_rigid motion, GLOBAL float *state,
                    GLOBAL const ffx_vec4 *places, GLOBAL ffx_vec4 *change,
                    GLOBAL ffx_vec4 *next_velocity)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const ffx_vec3 changed =
        v3_add(change[i].xyz, rigid_velocity(motion, v3_sub(places[i].xyz, places[0].xyz)));
    change[i].xyz = changed;
    ffx_row_set_vector(row_of(&liquid, state, i), column, changed);
    next_velocity[i].xyz = v3_add(next_velocity[i].xyz, changed);
}

KERNEL adjust_suction(ffx_sph_model model, ffx_liquid liquid, uint32_t column, GLOBAL float *state,
                      GLOBAL const uint32_t *lists, GLOBAL const uint32_t *degrees,
                      GLOBAL const ffx_vec4 *places, GLOBAL const ffx_vec4 *next_velocity)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const viscous_law law = viscous_law_of(&model, liquid.dt);
    const ffx_vec3 point = places[i].xyz, velocity = next_velocity[i].xyz;
    float swelling = 0;
    FOR_NEIGHBOURS (j, &liquid, lists, degrees, i) {
        const ffx_vec4 place = places[*j], other = next_velocity[*j];
        swelling += swelling_of(law, v3_sub(point, place.xyz), v3_sub(velocity, other.xyz));
    }
    const ffx_row row = row_of(&liquid, state, i);
    GLOBAL float *suction = ffx_row_at(row, column + 3);
    *suction = next_suction(&model, *suction, swelling, *ffx_row_at(row, liquid.pressure));
}

KERNEL count_off_nozzles(ffx_liquid liquid, uint32_t nozzle, GLOBAL float *state)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    GLOBAL float *seconds = ffx_row_at(row_of(&liquid, state, i), nozzle + 3);
    *seconds = max_f(*seconds - liquid.dt, 0);
}
