/* The device runtime: choosing a device, its failures, kernel arguments, residency and reductions.
 */
#include "support/testing.h"

#include "exec/residency.h"
#include "particles/particles_kernels.h"
#include "platform/threads.h"
#include "spatial/cells_device.h"

START_TEST(devices_are_listed_and_chosen)
{
    const size_t count = ffx_device_count();
    ck_assert_uint_ge(count, 1);
    ffx_device_info info;
    bool any_gpu = false;
    for (size_t k = 0; k < count; k++) {
        assert_ok(ffx_device_get_info(k, &info, sizeof info));
        ck_assert(info.name[0] && info.platform[0] && info.memory > 0 && info.compute_units > 0);
        any_gpu |= info.is_gpu;
    }
    assert_refused(ffx_device_get_info(count, &info, sizeof info), "number of OpenCL devices");
    assert_refused(ffx_device_get_info(0, NULL, sizeof info), "info");

    ffx_context_stats stats;
    assert_ok(ffx_context_get_stats(context, &stats, sizeof stats));
    ck_assert_int_eq(stats.device, FFX_DEVICE_OPENCL);
    assert_ok(ffx_device_get_info((size_t)stats.device_index, &info, sizeof info));
    ck_assert(info.is_gpu == any_gpu);

    ffx_context_config config = test_context_config();
    ffx_context *made = NULL;
    config.device_index = (int64_t)count;
    assert_refused(ffx_context_create(&config, &made), "number of OpenCL devices");
    config.device_index = 0;
    config.device = FFX_DEVICE_CPU;
    assert_refused(ffx_context_create(&config, &made), "device_index");
    ck_assert_ptr_null(made);
}
END_TEST

START_TEST(a_failed_build_reports_the_drivers_message)
{
    ffx_gpu *gpu = context->gpu;
    const char *source = "KERNEL broken(void) { no_such_variable++; }";
    assert_ok(ffx_gpu_enter(gpu));
    ffx_gpu_launch_kernel(
        gpu, &(ffx_launch){.source = source, .kernel = "broken", .groups = 1, .group_size = 1});
    assert_fails(ffx_gpu_leave(gpu, FFX_OK), FFX_ERROR_DEVICE, "no_such_variable");
    assert_ok(ffx_gpu_enter(gpu));
    assert_ok(ffx_gpu_leave(gpu, FFX_OK));
}
END_TEST

START_TEST(a_failed_allocation_reports_the_drivers_message)
{
    ffx_gpu *gpu = context->gpu;
    ffx_buffer buffer = {0};
    assert_ok(ffx_gpu_enter(gpu));
    const ffx_status status = ffx_buffer_reserve(gpu, &buffer, (size_t)1 << 50);
    assert_fails(ffx_gpu_leave(gpu, status), FFX_ERROR_MEMORY, "CL_INVALID_BUFFER_SIZE");
    ck_assert_ptr_null(buffer.memory);
}
END_TEST

START_TEST(a_launch_names_a_forgotten_buffer)
{
    ffx_gpu *gpu = context->gpu;
    const ffx_buffer empty = {0};
    assert_ok(ffx_gpu_enter(gpu));
    FFX_LAUNCH_KERNEL(gpu, list_survivors, 1, .count = 0, .new_indices = &empty, .order = &empty);
    assert_ok(ffx_gpu_leave(gpu, FFX_OK));
    assert_ok(ffx_gpu_enter(gpu));
    FFX_LAUNCH_KERNEL(gpu, list_survivors, 1, .count = 0, .new_indices = &empty);
    assert_fails(ffx_gpu_leave(gpu, FFX_OK), FFX_ERROR_DEVICE, "without its buffer order");
}
END_TEST

typedef struct download_log {
    unsigned last_parts, count;
    ffx_status result;
} download_log;

static ffx_status log_download(void *owner, unsigned parts)
{
    download_log *log = owner;
    log->last_parts = parts;
    log->count++;
    return log->result;
}

START_TEST(only_stale_parts_are_downloaded)
{
    download_log log = {0};
    ffx_residency residency = {0};
    assert_ok(ffx_residency_write(&residency, &log));
    ffx_residency_set_on_device(&residency, context->gpu, log_download, 1 | 2 | 4);
    assert_ok(ffx_residency_read(&residency, &log, 1));
    assert_ok(ffx_residency_read(&residency, &log, 1));
    ck_assert(log.count == 1 && log.last_parts == 1);
    assert_ok(ffx_residency_read(&residency, &log, 1 | 2));
    ck_assert(log.count == 2 && log.last_parts == 2 && residency.valid_on_device);

    log.result = FFX_ERROR_DEVICE;
    ck_assert_int_eq(ffx_residency_write(&residency, &log), FFX_ERROR_DEVICE);
    ck_assert(residency.valid_on_device && residency.stale_on_host == 4);
    log.result = FFX_OK;
    assert_ok(ffx_residency_write(&residency, &log));
    ck_assert(log.count == 4 && log.last_parts == 4 && !residency.valid_on_device);
}
END_TEST

typedef struct shared_arrays {
    ffx_residency residency;
    download_log log;
} shared_arrays;

static void read_shared_arrays(void *argument)
{
    shared_arrays *arrays = argument;
    must(ffx_residency_read(&arrays->residency, &arrays->log, 1));
}

START_TEST(threads_that_read_at_once_download_once)
{
    shared_arrays arrays = {0};
    ffx_residency_set_on_device(&arrays.residency, context->gpu, log_download, 1);
    ffx_thread readers[2];
    assert_ok(ffx_gpu_enter(context->gpu)); /* The readers queue up behind this lock. */
    for (int k = 0; k < 2; k++)
        ck_assert(ffx_thread_start(&readers[k], read_shared_arrays, &arrays));
    for (int k = 0; k < 100; k++)
        ffx_thread_yield();
    assert_ok(ffx_gpu_leave(context->gpu, FFX_OK));
    for (int k = 0; k < 2; k++)
        ffx_thread_join(&readers[k]);
    ck_assert_uint_eq(arrays.log.count, 1);
}
END_TEST

START_TEST(prefix_sums_are_right_at_every_depth)
{
    const uint32_t counts[] = {1, FFX_SCAN_BLOCK, FFX_SCAN_BLOCK + 1,
                               FFX_SCAN_BLOCK * FFX_SCAN_BLOCK + 5};
    const uint32_t count = counts[_i];
    uint32_t *values = malloc(count * sizeof *values);
    for (uint32_t k = 0; k < count; k++)
        values[k] = hash_u64(k) % 7;
    ffx_gpu *gpu = context->gpu;
    ffx_buffer buffer = {0}, scratch = {0};
    assert_ok(ffx_gpu_enter(gpu));
    assert_ok(ffx_buffer_upload(gpu, &buffer, count * sizeof *values, values));
    assert_ok(ffx_gpu_scan(gpu, buffer, count, &scratch));
    assert_ok(ffx_gpu_leave(gpu, ffx_buffer_read(buffer, 0, count * sizeof *values, values)));
    for (uint32_t k = 0, sum = 0; k < count; sum += hash_u64(k++) % 7)
        assert_near(values[k], sum, 0);
    FFX_FREE_BUFFERS(&buffer, &scratch);
    free(values);
}
END_TEST

START_TEST(ordered_floats_keep_the_order_of_floats)
{
    const float rising[] = {-INFINITY, -1e30f, -1, -1e-30f, 0, 1e-30f, 1, 1e30f, INFINITY};
    for (size_t k = 0; k < sizeof rising / sizeof *rising; k++) {
        ck_assert(ffx_from_ordered_float(ffx_to_ordered_float(rising[k])) == rising[k]);
        ck_assert_uint_gt(ffx_to_ordered_float(rising[k]),
                          k > 0 ? ffx_to_ordered_float(rising[k - 1]) : 0);
    }
    ck_assert(ffx_from_ordered_float(ffx_to_ordered_float(NAN)) == INFINITY);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, devices_are_listed_and_chosen);
    tcase_add_test(tests, a_failed_build_reports_the_drivers_message);
    tcase_add_test(tests, a_failed_allocation_reports_the_drivers_message);
    tcase_add_test(tests, a_launch_names_a_forgotten_buffer);
    tcase_add_test(tests, only_stale_parts_are_downloaded);
    tcase_add_test(tests, threads_that_read_at_once_download_once);
    tcase_add_loop_test(tests, prefix_sums_are_right_at_every_depth, 0, 4);
    tcase_add_test(tests, ordered_floats_keep_the_order_of_floats);
}
