/* SPH with cloth on a device: what sph/wetting.h and contact/particle_ccd.h are to the CPU. In each
 * substep the host reads the report three times, to size the contacts, to count their substeps, and
 * at the end. */
#ifndef FFX_COUPLING_COUPLING_DEVICE_H
#define FFX_COUPLING_COUPLING_DEVICE_H

#include "cloth/group_device.h"
#include "coupling/cloth_set.h"
#include "coupling/coupling_records.h"
#include "geometry/bvh/tree_device.h"
#include "sph/sph_device.h"

/* Zeroed, they are yet to be laid out. */
typedef struct ffx_gpu_samples {
    ffx_buffer layouts; /* An ffx_sample_layout for each triangle. */
    float spacing;      /* That they are for. */
    size_t on_vertices;
} ffx_gpu_samples;

/* Only the tree's shape and the samples last from one step to the next. */
typedef struct ffx_gpu_coupling {
    ffx_gpu *gpu;
    ffx_gpu_cloths *cloths;
    uint64_t version;  /* Of the cloths that the tree is for. */
    ffx_gpu_tree tree; /* Of the triangles, from their marked to their present positions. */
    ffx_gpu_samples samples;
    float sample_spacing; /* 0 for none. */

    ffx_penalty_units units;
    ffx_attribute *memory; /* As in ffx_penalty. */
    uint32_t near_count;   /* Particles that may touch in this substep. */
    float speed;           /* Of the fastest vertex that could reach the liquid. */

    ffx_buffer report;            /* One ffx_coupling_report. */
    ffx_buffer firsts;            /* Per particle: its first contact, or FFX_NO_PENALTY_CONTACT. */
    ffx_buffer listed;            /* A uint32_t for each particle, which each pass may overwrite. */
    ffx_buffer contacts, changes; /* Per contact: an ffx_penalty_record and an ffx_vec4. */
    ffx_buffer sums, forces;      /* Per vertex: an ffx_vertex_sums and an ffx_vec4. */
} ffx_gpu_coupling;

/* Before the particles are sent to the device. */
ffx_status ffx_gpu_coupling_prepare(ffx_sph_job *now);

/* Before the first substep, and at the end of each: sets `speed`, and books the corrections. */
ffx_status ffx_gpu_coupling_survey(ffx_sph_job *now);

/* Finds the contacts and adds the samples' density to `covers`. If the liquid has just been
 * `searched`, it strikes the pairs that cloth separates, and overwrites next_velocity. */
ffx_status ffx_gpu_penalty_find(ffx_sph_job *now, bool searched);

/* Adds the contacts' present force to next_velocity. The pressure is the scalar of `records`. */
void ffx_gpu_penalty_preload(const ffx_sph_job *now, ffx_buffer records);

/* Advances the cloths, which have been marked, by the substep, and corrects next_velocity. */
ffx_status ffx_gpu_penalty_exchange(ffx_sph_job *now);

/* Corrects next_position and next_velocity of the particles that went through cloth. */
void ffx_gpu_particle_ccd_enforce(const ffx_sph_job *now);

/* Forgets how the cloths were sampled, unless it was at `sample_spacing`. */
ffx_status ffx_gpu_samples_prepare(ffx_gpu_coupling *coupling, ffx_cloth_set *cloth_set);
/* Renews them where the cloth has changed, and counts them, if the report has particles near. */
void ffx_gpu_samples_review(const ffx_gpu_coupling *coupling);
/* Takes their count from the report, and gives the contacts their cover. */
ffx_status ffx_gpu_samples_cover(const ffx_sph_job *now, const ffx_coupling_report *report);

#endif
