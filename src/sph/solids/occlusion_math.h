/* Whether a thin wall may lie between two particles. Each particle knows the plane of its nearest
 * thin wall. The includer supplies the wide float. The device compiles this too. */
#ifndef FFX_SPH_SOLIDS_OCCLUSION_MATH_H
#define FFX_SPH_SOLIDS_OCCLUSION_MATH_H

/* Two planes whose normals have a lower dot product are the two sides of one flat wall. */
#define BACK_TO_BACK (-0.99f)

/* Zero for a particle that is near no thin wall. */
typedef struct wide_plane {
    wide3 normal;
    wide distance;
} wide_plane;

/* A plane is endless and a wall is not, so a ray must decide what is possible but not certain. */
typedef struct wide_occlusion {
    wide_int possible, certain;
} wide_occlusion;

/* `towards` leads to the other particle. */
FFX_INLINE wide_occlusion test_occlusion(wide_plane own, wide_plane other, wide3 towards)
{
    const wide_int behind = wide3_dot(own.normal, towards) < -own.distance;
    const wide_int ahead = wide3_dot(other.normal, towards) > other.distance;
    const wide_int opposed = wide3_dot(own.normal, other.normal) < BACK_TO_BACK;
    return (wide_occlusion){behind | ahead, behind & ahead & opposed};
}

#endif
