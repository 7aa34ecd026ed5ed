/* Prints the state hash of each scene in the catalogue. Compare the output of two builds to see
 * that a change keeps the bits.
 *
 *     main [auto | baseline | opencl] [a word in the scenes' names] */
#include "scenes/catalogue.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "auto", *word = argc > 2 ? argv[2] : "";
    ffx_context_config config;
    must(ffx_context_defaults(&config, sizeof config));
    config.simd = strcmp(path, "baseline") == 0 ? FFX_SIMD_BASELINE : FFX_SIMD_AUTO;
    config.device = strcmp(path, "opencl") == 0 ? FFX_DEVICE_OPENCL : FFX_DEVICE_CPU;
    ffx_context *context;
    must(ffx_context_create(&config, &context));
    for (const catalogue_entry *scene = catalogue; scene < catalogue + catalogue_count; scene++)
        if (strstr(scene->name, word) && (scene->on_device || config.device == FFX_DEVICE_CPU))
            printf("%016" PRIx64 " %s: %s\n", scene->run(context, scene->variant), path,
                   scene->name);
    ffx_context_destroy(context);
    return 0;
}
