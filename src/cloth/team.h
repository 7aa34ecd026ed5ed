/* A substep takes microseconds, so one team of threads does a whole job, meeting at barriers. */
#ifndef FFX_CLOTH_TEAM_H
#define FFX_CLOTH_TEAM_H

#include "cloth/cloth.h"

#include <omp.h>

enum {
    FFX_CLOTH_VERTICES_A_THREAD = 2048 /* Fewer are done before a barrier is. */
};

typedef struct ffx_worker {
    size_t index, team;
} ffx_worker;

static inline ffx_range ffx_share_of(ffx_worker self, size_t begin, size_t end)
{
    return (ffx_range){begin + (end - begin) * self.index / self.team,
                       begin + (end - begin) * (self.index + 1) / self.team};
}

/* libgomp makes a system call even for a team of one. */
static inline void ffx_wait_for_team(ffx_worker self)
{
    if (self.team > 1) {
#pragma omp barrier
    }
}

static inline void ffx_work_as_team(const ffx_cloth *cloth, void (*work)(ffx_worker, void *),
                                    void *job)
{
    const size_t useful = min_z(cloth->vertex_count / FFX_CLOTH_VERTICES_A_THREAD,
                                cloth->springs.tile_count / cloth->springs.phase_count);
    const int team = min_i(ffx_thread_count(cloth->handle.context), (int)useful);
    if (team <= 1) {
        work((ffx_worker){0, 1}, job);
        return;
    }
    FFX_PARALLEL(team)
    work((ffx_worker){(size_t)omp_get_thread_num(), (size_t)omp_get_num_threads()}, job);
}

#endif
