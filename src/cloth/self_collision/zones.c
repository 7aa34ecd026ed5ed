/* Impact zones on the CPU. */
#include "cloth/self_collision/zones.h"

#include "core/memory.h"
#include "math/union_find.h"

#define NO_PIN UINT32_MAX

ffx_status ffx_zones_reserve(ffx_zones *zones, const ffx_cloth_run *run)
{
    FFX_TRY(FFX_RESERVE(run->context, zones->parents, run->vertex_count));
    return FFX_RESERVE(run->context, zones->items, run->vertex_count);
}

void ffx_zones_free(ffx_zones *zones)
{
    ffx_free(zones->parents);
    ffx_free(zones->items);
}

void ffx_zones_reset(const ffx_zones *zones, const ffx_cloth_run *run)
{
    for (uint32_t i = 0; i < run->vertex_count; i++) {
        const float inverse_mass = run->start[i].w;
        zones->parents[i] = i;
        zones->items[i] = (ffx_zone){.size = 1,
                                     .pin = inverse_mass > 0 ? NO_PIN : i,
                                     .mass = inverse_mass > 0 ? 1 / inverse_mass : 0};
    }
}

static ffx_zone *zone_of(const ffx_zones *zones, uint32_t vertex)
{
    return &zones->items[union_find_root(zones->parents, vertex)];
}

bool ffx_zones_join(const ffx_zones *zones, uint32_t a, uint32_t b)
{
    ffx_zone *larger = zone_of(zones, a), *smaller = zone_of(zones, b);
    if (larger == smaller)
        return false;
    if (larger->size < smaller->size)
        FFX_SWAP(larger, smaller);
    zones->parents[smaller - zones->items] = (uint32_t)(larger - zones->items);
    larger->size += smaller->size;
    larger->mass += smaller->mass;
    larger->pin = larger->pin == NO_PIN ? smaller->pin : larger->pin;
    return true;
}

bool ffx_zones_merge(const ffx_zones *zones, ffx_cloth_run *run, size_t first)
{
    bool merged = false;
    for (size_t c = first; c < run->contact_count; c++)
        for (uint32_t k = 1; k < run->contacts[c].count; k++)
            merged |= ffx_zones_join(zones, run->contacts[c].vertex[0], run->contacts[c].vertex[k]);
    run->contact_count = first;
    return merged;
}

static void find_means(const ffx_zones *zones, const ffx_cloth_run *run, const ffx_vec4 *vectors)
{
    for (size_t i = 0; i < run->vertex_count; i++)
        zones->items[i].mean =
            zones->items[i].pin == NO_PIN ? v3_all(0) : vectors[zones->items[i].pin].xyz;
    for (uint32_t i = 0; i < run->vertex_count; i++) {
        ffx_zone *zone = zone_of(zones, i);
        if (zone->size > 1 && zone->pin == NO_PIN)
            zone->mean =
                v3_add_scaled(zone->mean, vectors[i].xyz, 1 / (run->start[i].w * zone->mass));
    }
}

void ffx_zones_average_motion(const ffx_zones *zones, ffx_cloth_run *run, size_t obstacle_count)
{
    find_means(zones, run, run->motion);
    for (int sweep = 0; sweep < FFX_ZONE_SWEEPS; sweep++)
        for (size_t c = 0; c < obstacle_count; c++) {
            const ffx_cloth_contact *contact = &run->contacts[c];
            ffx_zone *zone = zone_of(zones, contact->vertex[0]);
            const ffx_vec3 relative = v3_add_scaled(zone->mean, contact->velocity, -run->length);
            const float depth = ffx_zone_depth(relative, contact->normal, contact->separation);
            if (depth > 0 && zone->pin == NO_PIN)
                zone->mean = v3_add_scaled(zone->mean, contact->normal, depth);
        }
    for (uint32_t i = 0; i < run->vertex_count; i++) {
        const ffx_zone *zone = zone_of(zones, i);
        if (zone->size > 1 && run->start[i].w > 0)
            run->motion[i].xyz = zone->mean;
    }
}

void ffx_zones_average_velocity(const ffx_zones *zones, ffx_cloth_run *run)
{
    find_means(zones, run, run->velocity);
    for (uint32_t i = 0; i < run->vertex_count; i++) {
        const ffx_zone *zone = zone_of(zones, i);
        if (zone->size == 1 || run->start[i].w == 0)
            continue;
        const ffx_vec3 impulse =
            v3_scale(v3_sub(zone->mean, run->velocity[i].xyz), 1 / run->start[i].w);
        run->velocity[i].xyz = zone->mean;
        run->impulse[i].xyz = v3_add(run->impulse[i].xyz, impulse);
        if (zone->pin != NO_PIN)
            run->impulse[zone->pin].xyz = v3_sub(run->impulse[zone->pin].xyz, impulse);
    }
}
