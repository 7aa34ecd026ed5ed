/* Keeps liquid from feeling liquid through a thin wall. Both particles of a pair make the same
 * test, so the lists stay symmetric. */
#include "sph/solids.h"

#include "sph/records.h"

#include "sph/screen_math.h"

/* The groups whose lists are looked at: those with a screen, and then those that a screen hides. */
enum {
    SCREENED = 1,
    HIDDEN
};

static uint8_t *flag_of(const ffx_sph_liquid *liquid, size_t particle)
{
    return (uint8_t *)liquid->next_position[0] + particle / FFX_GROUP;
}

FFX_INLINE wide_screen screen_of(wide_field record)
{
    return (wide_screen){record.vector, record.scalar};
}

static bool is_parted(const ffx_colliders *colliders, const ffx_boundary *boundary,
                      const ffx_particles *set, size_t i, size_t j)
{
    const ffx_vec3 a = v3_load(set->position, min_z(i, j)), b = v3_load(set->position, max_z(i, j));
    return boundary ? ffx_boundary_separates(boundary, a, b)
                    : ffx_colliders_separate(colliders, a, b);
}

FFX_INLINE void screen(const ffx_colliders *colliders, const ffx_boundary *boundary,
                       ffx_sph_liquid *liquid, size_t i)
{
    const ffx_particles *set = liquid->set;
    const float *places = liquid->places, *screens = liquid->motions;
    uint32_t *indices = liquid->neighbours.indices;
    float *unloaded = liquid->unloaded->columns[0] + i;
    const wide3 position = wide3_load(set->position, i);
    const wide_screen own = screen_of(load_field(screens + 4 * i, 4));
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide3 towards = wide3_sub(gather_field(places, 4, row).vector, position);
        const wide_verdict verdict =
            judge_screens(own, screen_of(gather_field(screens, 4, row)), towards);
        const wide_int suspect = verdict.suspect & (wide_load_int(row) < (int32_t)set->count);
        if (!wide_bits(suspect))
            continue;
        for (size_t lane = 0; lane < FFX_LANES; lane++) {
            if (!suspect[lane])
                continue;
            if (!__atomic_load_n(flag_of(liquid, row[lane]), __ATOMIC_RELAXED))
                __atomic_store_n(flag_of(liquid, row[lane]), HIDDEN, __ATOMIC_RELAXED);
            if (verdict.sure[lane] || is_parted(colliders, boundary, set, i + lane, row[lane]))
                indices[row + lane - indices] = (uint32_t)set->count;
            else /* The two may just have come into sight of each other. */
                unloaded[lane] = -fabsf(unloaded[lane]);
        }
    }
}

void FFX_KERNEL(ffx_sph_screen)(const ffx_context *context, const ffx_colliders *colliders,
                                const ffx_boundary *boundary, ffx_sph_liquid *liquid)
{
    const size_t count = liquid->set->count;
    FFX_PARALLEL_FOR(context, count / 8)
    for (size_t i = 0; i < count; i += FFX_LANES)
        store_field(liquid->places + 4 * i, 4, wide3_load(liquid->set->position, i), wide_set(0));
    ffx_sph_pad_records(liquid->places, 4, count, FFX_SPH_FAR);

    const ffx_blocks blocks = ffx_blocks_of(count, FFX_SPH_BLOCK);
    for (int turn = SCREENED; turn <= HIDDEN; turn++) {
        FFX_PARALLEL_TASKS(context, count)
        for (size_t block = 0; block < blocks.count; block++) {
            const ffx_range range = ffx_block(blocks, block);
            for (size_t i = range.begin; i < range.end; i += FFX_LANES)
                if (__atomic_load_n(flag_of(liquid, i), __ATOMIC_RELAXED) == turn)
                    screen(colliders, boundary, liquid, i);
        }
    }
}
