/* Declares a kernel's parameters once, for the host and for the kernel. The device compiles this
 * too.
 *
 * The kernel `scale` of vectors.cl lists them as `scale_ARGS`, in a header vectors_kernels.h:
 *
 *     #define scale_ARGS(VALUE, BUFFER, GROUP) \
 *         VALUE(uint32_t, count)               \
 *         BUFFER(const float, factors)         \
 *         BUFFER(ffx_vec4, vectors)
 *     FFX_DECLARE_DEVICE_KERNEL(vectors, scale)
 *
 * vectors.cl defines it, and sees each BUFFER as a GLOBAL pointer:
 *
 *     FFX_DEVICE_KERNEL(scale)
 *     {
 *         ...
 *     }
 *
 * The host launches it, with the address of an ffx_buffer for each BUFFER:
 *
 *     FFX_LAUNCH_KERNEL(gpu, scale, n, .count = n, .factors = &factors, .vectors = &vectors);
 *
 * A launch fails if a BUFFER is left out. An empty ffx_buffer arrives as NULL. A VALUE that is left
 * out is zero.
 *
 * Parameters that kernels share form a group: a list `mesh_ARGS`, then FFX_DECLARE_ARGS(mesh).
 * GROUP(mesh) in another list gives the kernel each of those parameters, and the host one field
 * `.mesh` of type ffx_mesh_args. Groups nest two deep. */
#ifndef FFX_EXEC_DEVICE_KERNEL_ARGS_H
#define FFX_EXEC_DEVICE_KERNEL_ARGS_H

#ifdef FFX_ON_DEVICE

#define FFX_DECLARE_ARGS(name)
#define FFX_DECLARE_DEVICE_KERNEL(program, name)

/* OpenCL 1.2 cannot pass buffers in a struct, so the list becomes plain parameters. Each comes with
 * a comma before it, and the first comma is dropped. */
#define FFX_DEVICE_KERNEL(name) KERNEL name(FFX_DROP_COMMA(FFX_PARAMETERS(name)))
#define FFX_DROP_COMMA(...) FFX_DROP_FIRST(__VA_ARGS__)
#define FFX_DROP_FIRST(first, ...) __VA_ARGS__
#define FFX_VALUE_PARAMETER(type, name) , type name
#define FFX_BUFFER_PARAMETER(type, name) , GLOBAL type *name

/* A macro cannot expand itself, so each depth of groups has its own. */
#define FFX_PARAMETERS(name)                                                                       \
    name##_ARGS(FFX_VALUE_PARAMETER, FFX_BUFFER_PARAMETER, FFX_PARAMETERS_1)
#define FFX_PARAMETERS_1(name)                                                                     \
    name##_ARGS(FFX_VALUE_PARAMETER, FFX_BUFFER_PARAMETER, FFX_PARAMETERS_2)
#define FFX_PARAMETERS_2(name)                                                                     \
    name##_ARGS(FFX_VALUE_PARAMETER, FFX_BUFFER_PARAMETER, groups_nest_too_deep)

#else

#include "exec/device/runtime.h"

/* Defines the struct ffx_<name>_args, and a function that lists its fields in the kernel's order
 * and returns the end of the list. */
#define FFX_DECLARE_ARGS(name)                                                                     \
    typedef struct ffx_##name##_args {                                                             \
        name##_ARGS(FFX_VALUE_FIELD, FFX_BUFFER_FIELD, FFX_GROUP_FIELD)                            \
    } ffx_##name##_args;                                                                           \
    enum {                                                                                         \
        ffx_##name##_arg_count = 0 name##_ARGS(FFX_COUNT_ARG, FFX_COUNT_ARG, FFX_COUNT_GROUP)      \
    };                                                                                             \
    static inline ffx_kernel_arg *ffx_list_##name##_args(const ffx_##name##_args *args,            \
                                                         ffx_kernel_arg *list)                     \
    {                                                                                              \
        name##_ARGS(FFX_LIST_VALUE, FFX_LIST_BUFFER, FFX_LIST_GROUP) return list;                  \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): these are parts of declarations and of a sum. */
#define FFX_VALUE_FIELD(type, name) type name;
#define FFX_BUFFER_FIELD(type, name) const ffx_buffer *name;
#define FFX_GROUP_FIELD(name) ffx_##name##_args name;
#define FFX_COUNT_ARG(type, name) +1
#define FFX_COUNT_GROUP(name) +ffx_##name##_arg_count
/* NOLINTEND(bugprone-macro-parentheses) */
#define FFX_LIST_VALUE(type, field)                                                                \
    *list++ = (ffx_kernel_arg){.name = #field, .value = &args->field, .size = sizeof(type)};
#define FFX_LIST_BUFFER(type, field)                                                               \
    *list++ = (ffx_kernel_arg){.name = #field, .buffer = args->field};
#define FFX_LIST_GROUP(field) list = ffx_list_##field##_args(&args->field, list);

/* FFX_DECLARE_ARGS, plus ffx_launch_<name>. kernels.mk embeds `program`.cl as
 * ffx_kernels_<program>. */
#define FFX_DECLARE_DEVICE_KERNEL(program, name)                                                   \
    FFX_DECLARE_ARGS(name)                                                                         \
    static inline void ffx_launch_##name(ffx_gpu *gpu, size_t groups, size_t group_size,           \
                                         const ffx_##name##_args *args)                            \
    {                                                                                              \
        extern const char ffx_kernels_##program[];                                                 \
        ffx_kernel_arg list[ffx_##name##_arg_count];                                               \
        ffx_list_##name##_args(args, list);                                                        \
        ffx_gpu_launch_kernel(gpu, &(ffx_launch){ffx_kernels_##program, #name, groups, group_size, \
                                                 list, ffx_##name##_arg_count});                   \
    }

/* Enqueues a kernel on `threads` threads, rounded up to whole groups of FFX_WORK_GROUP_SIZE, or on
 * none for 0. Designated initialisers of its arguments follow. */
#define FFX_LAUNCH_KERNEL(gpu, name, threads, ...)                                                 \
    FFX_LAUNCH_KERNEL_GROUPS(gpu, name,                                                            \
                             ((size_t)(threads) + FFX_WORK_GROUP_SIZE - 1) / FFX_WORK_GROUP_SIZE,  \
                             FFX_WORK_GROUP_SIZE, __VA_ARGS__)

/* Enqueues a kernel on `groups` work-groups of `group_size` threads. Every GPU allows 256. */
#define FFX_LAUNCH_KERNEL_GROUPS(gpu, name, groups, group_size, ...)                               \
    ffx_launch_##name(gpu, groups, group_size, &(const ffx_##name##_args){__VA_ARGS__})

#endif

#endif
