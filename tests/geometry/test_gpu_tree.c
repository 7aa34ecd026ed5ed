/* The device's tree of boxes, against a refit on the CPU. */
#include "geometry/bvh/bvh.h"
#include "geometry/bvh/bvh_device.h"
#include "support/testing.h"

enum {
    MOST = 5000
};

static ffx_vec4 positions[2][3 * MOST];
static ffx_triangle triangles[MOST];
static ffx_facet facets[2][MOST];
static ffx_bvh_node found[2 * MOST], expected[2 * MOST];

static void scatter(uint32_t count)
{
    uint64_t seed = 0;
    for (uint32_t t = 0; t < count; t++) {
        triangles[t] = (ffx_triangle){3 * t, 3 * t + 1, 3 * t + 2};
        for (int k = 0; k < 6; k++, seed += 3)
            facets[k / 3][t].corners[k % 3] = positions[k / 3][3 * t + k % 3].xyz =
                v3(hash_unit(seed), hash_unit(seed + 1), hash_unit(seed + 2));
    }
}

START_TEST(a_refit_gives_the_boxes_of_the_cpu)
{
    ffx_context_config config = test_context_config();
    config.device = FFX_DEVICE_OPENCL;
    ffx_context *device;
    must(ffx_context_create(&config, &device));
    ffx_gpu *gpu = device->gpu;
    ffx_gpu_bvh tree = {0};
    ffx_buffer from = {0}, to = {0};
    must(ffx_gpu_enter(gpu));
    for (const uint32_t *count = (const uint32_t[]){1, 1024, 1025, MOST, 0}; *count; count++) {
        scatter(*count);
        must(ffx_buffer_upload(gpu, &from, sizeof positions[0], positions[0]));
        must(ffx_buffer_upload(gpu, &to, sizeof positions[1], positions[1]));
        must(ffx_gpu_bvh_build(device, &tree, triangles, *count, positions[0]));
        ffx_gpu_bvh_refit(gpu, &tree, from, to);

        ck_assert_uint_eq(tree.node_count, 2 * *count - 1);
        const size_t bytes = tree.node_count * sizeof *found;
        must(ffx_buffer_read(tree.nodes, 0, bytes, found));
        ffx_bvh bvh = {.nodes = memcpy(expected, found, bytes), .node_count = tree.node_count};
        ffx_bvh_refit_facets(&bvh, facets[0], facets[1]);
        ck_assert_mem_eq(found, expected, bytes);
    }
    must(ffx_gpu_leave(gpu, FFX_OK));
    ffx_gpu_bvh_free(&tree);
    FFX_FREE_BUFFERS(&from, &to);
    ffx_context_destroy(device);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_refit_gives_the_boxes_of_the_cpu);
}
