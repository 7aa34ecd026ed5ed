/* `make gpu-check`: compares an OpenCL device with the CPU, and times its stages.
 *
 * An argument of "agreement" or "times" runs only that part. FFX_DEVICE_INDEX picks the device. */
#include "core/stages.h"
#include "scenes/sph/agreement.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACING 0.01f
#define STEP 0.002            /* Seconds: one substep, at these speeds. */
#define SECONDS_A_SIZE 20     /* Of timed steps, at most. */
#define BYTES_A_PARTICLE 1000 /* More than is needed. */

enum {
    WARM_UP_STEPS = 3,
    TIMED_STEPS = 30,
    MAX_STAGES = 32
};

static ffx_context_stats stats_of(const ffx_context *context)
{
    ffx_context_stats stats;
    must(ffx_context_get_stats(context, &stats, sizeof stats));
    return stats;
}

static ffx_context *open_device(ffx_device_info *info)
{
    ffx_context_config config;
    must(ffx_context_defaults(&config, sizeof config));
    config.device = FFX_DEVICE_OPENCL;
    const char *index = getenv("FFX_DEVICE_INDEX");
    config.device_index = index ? strtol(index, NULL, 10) : -1;
    ffx_context *device;
    must(ffx_context_create(&config, &device));
    const size_t chosen = (size_t)stats_of(device).device_index;
    for (size_t k = 0; k < ffx_device_count(); k++) {
        must(ffx_device_get_info(k, info, sizeof *info));
        printf("%c %zu: %s, %s %s, %s, %d units, %.1f GB\n", k == chosen ? '*' : ' ', k, info->name,
               info->platform, info->driver, info->is_gpu ? "GPU" : "no GPU", info->compute_units,
               1e-9 * (double)info->memory);
    }
    must(ffx_device_get_info(chosen, info, sizeof *info));
    return device;
}

static bool check_agreement(ffx_context *device)
{
    bool passed = true;
    printf("\n%-26s %10s %10s  %s\n", "Against the CPU", "position", "velocity", "second run");
    for (size_t k = 0; k < AGREEMENT_CASES; k++) {
        const agreement found = agreement_measure(&agreement_cases[k], NULL, device);
        const bool good = found.position <= AGREEMENT_TOLERANCE &&
                          found.velocity <= AGREEMENT_TOLERANCE && found.repeats;
        printf("%-26s %10.1e %10.1e  %-10s %s\n", agreement_cases[k].name, found.position,
               found.velocity, found.repeats ? "same bits" : "differs", good ? "ok" : "FAILED");
        passed &= good;
    }
    return passed;
}

/* A block, four times as wide as deep, that falls into a pinned sheet. */
static sph_scene pour(ffx_context *device, int depth, uint32_t side)
{
    const float width = 4 * (float)depth * SPACING, margin = 2 * SPACING,
                tank_width = width + 2 * margin;
    ffx_sph_config config = sph_tank_config(v3_all(tank_width));
    config.domain.lower.y = -tank_width;
    sph_scene scene = sph_scene_create(device, &config, SPACING, 3, v3_all(0));
    scene_fill_box(device, scene.water, v3(margin, 0, margin),
                   v3(margin + width, width / 4, margin + width));
    sph_scene_add_cloth(device, &scene,
                        sph_sheet_create(device, NULL, v3_all(0), tank_width, side, true));
    return scene;
}

static bool time_stages(ffx_context *device, int depth, uint32_t side)
{
    sph_scene scene = pour(device, depth, side);
    printf("\n%zu DFSPH particles on %" PRIu32 " x %" PRIu32 " vertices, steps of %g ms\n",
           ffx_particles_count(scene.water), side, side, 1e3 * STEP);
    for (int step = 0; step < WARM_UP_STEPS; step++)
        must(ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, STEP));

    double seconds[MAX_STAGES] = {0}, steps = 0, substeps = 0, iterations = 0;
    const ffx_context_stats before = stats_of(device);
    const double start = ffx_clock();
    while (steps < TIMED_STEPS && ffx_clock() - start < SECONDS_A_SIZE) {
        must(ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, STEP));
        for (size_t stage = 0; ffx_coupling_stage_name(stage); stage++) {
            double time;
            must(
                ffx_coupling_get_stage_time(scene.coupling, ffx_coupling_stage_name(stage), &time));
            seconds[stage] += time;
        }
        ffx_sph_stats stats;
        must(ffx_sph_get_stats(scene.sph, &stats, sizeof stats));
        substeps += stats.substeps;
        iterations += stats.iterations;
        steps++;
    }
    const double whole = ffx_clock() - start;
    const ffx_context_stats after = stats_of(device);

    for (size_t stage = 0; ffx_coupling_stage_name(stage); stage++)
        if (seconds[stage] > 0)
            printf("  %-12s %10.3f ms\n", ffx_coupling_stage_name(stage),
                   1e3 * seconds[stage] / steps);
    printf("  %-12s %10.3f ms, by the host's clock\n", "step", 1e3 * whole / steps);
    printf("  a step has %.1f substeps, %.1f iterations, %.0f launches, and %.1f reads of %.0f "
           "bytes in all\n",
           substeps / steps, iterations / steps, (double)(after.launches - before.launches) / steps,
           (double)(after.device_reads - before.device_reads) / steps,
           (double)(after.bytes_from_device - before.bytes_from_device) / steps);
    printf("  %.0f MB on the host and the device together\n", 1e-6 * (double)after.memory_used);

    /* It has fallen for no longer than this, and cloth only holds it back. */
    const double fall = 0.5 * FFX_STANDARD_GRAVITY * pow((steps + WARM_UP_STEPS) * STEP, 2);
    ffx_particles_stats water;
    must(ffx_particles_get_stats(scene.water, &water, sizeof water));
    const bool sane = water.bounds.lower.y > -fall - SPACING && water.max_speed < 10;
    if (!sane)
        printf("  FAILED: the liquid reaches down to %g m, at up to %g m/s\n", water.bounds.lower.y,
               water.max_speed);
    sph_scene_destroy(&scene);
    return sane;
}

static bool check_times(ffx_context *device, const ffx_device_info *info)
{
    /* The particles number 16 times the depth cubed: about 8,000, then 125,000, 1 and 8 million. */
    static const struct {
        int depth;
        uint32_t side;
    } sizes[] = {{8, 32}, {20, 128}, {40, 256}, {80, 256}};
    bool passed = true;
    for (size_t k = info->is_gpu ? 1 : 0; k < (info->is_gpu ? 4 : 2); k++) {
        const double count = 16 * pow(sizes[k].depth, 3);
        if (BYTES_A_PARTICLE * count < (double)info->memory)
            passed &= time_stages(device, sizes[k].depth, sizes[k].side);
        else
            printf("\n%.0f particles may not fit this device\n", count);
    }
    return passed;
}

int main(int argc, char **argv)
{
    const char *part = argc > 1 ? argv[1] : NULL;
    if (part && strcmp(part, "agreement") != 0 && strcmp(part, "times") != 0) {
        fprintf(stderr, "the part is \"%s\" but must be \"agreement\" or \"times\"\n", part);
        return EXIT_FAILURE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    ffx_device_info info;
    ffx_context *device = open_device(&info);
    bool passed = true;
    if (!part || strcmp(part, "agreement") == 0)
        passed &= check_agreement(device);
    if (!part || strcmp(part, "times") == 0)
        passed &= check_times(device, &info);
    passed &= stats_of(device).memory_used == 0;
    ffx_context_destroy(device);
    printf("\n%s\n", passed ? "The device passes." : "The device FAILS.");
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
