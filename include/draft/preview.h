/**
 * @defgroup preview Preview
 * Draws a scene into memory, without a window or a GPU.
 *
 * For each frame: clear, draw each thing, and get the pixels. Things hide each other by depth, and
 * water shows what is behind it, in whichever order they are drawn. A colour is an #ffx_vec3 of
 * sRGB red, green and blue, each from 0 to 1.
 * @{
 */

/** A camera and the image that it has seen so far. */
typedef struct ffx_preview ffx_preview;

/** How a camera maps the scene to the image. */
typedef enum ffx_projection {
    FFX_PROJECTION_PERSPECTIVE = 0, /**< Rays spread from the eye. */
    /** Rays are parallel. The scale is the one that a perspective view has at its target. */
    FFX_PROJECTION_ORTHOGRAPHIC = 1,
} ffx_projection;

/** Settings of a preview. All of them may change between frames. */
typedef struct ffx_preview_config {
    uint32_t size;         /**< Set by ffx_preview_defaults(). */
    int32_t width;         /**< Pixels, 1 to 8192. Default 640. */
    int32_t height;        /**< Pixels, 1 to 8192. Default 360. */
    int32_t supersampling; /**< Samples along each side of a pixel, 1 to 4. Default 2. */
    int32_t projection;    /**< An #ffx_projection. Default perspective. */
    ffx_vec3 eye;          /**< Where the camera is, in metres. Default (0, 0, 3). */
    ffx_vec3 target;       /**< The point in the middle of the image. Default (0, 0, 0). */
    ffx_vec3 up;           /**< Towards the sky; not along the line of sight. Default (0, 1, 0). */
    float field_of_view;   /**< From top to bottom, in radians, 0.001 to 3. Default 0.6. */
    /** Metres ahead of the eye at which the view begins. 0 means 1/1000 of the way to `target`. */
    float near_distance;
    /** Metres of water that hide about half of what is behind. 0 means 1/12 of the view's height.
     */
    float clarity;
    ffx_vec3 background; /**< The colour where nothing is drawn. Default a pale grey. */
} ffx_preview_config;

/** What particles are drawn as. */
typedef enum ffx_look {
    /** Splats if the set has a "normal" attribute of 3 components, or else a surface. */
    FFX_LOOK_WATER = 0,
    FFX_LOOK_SPHERES = 1, /**< An opaque ball each. */
    FFX_LOOK_SURFACE = 2, /**< A body of water with a smoothed surface and pale spray. */
    /**
     * A water surface of blended discs that face along the "normal" attribute. Draw the coarse
     * liquid as well, to give it a body: splats show through up to two spacings of that.
     */
    FFX_LOOK_SPLATS = 3,
} ffx_look;

/** How to draw a particle set. */
typedef struct ffx_preview_style {
    uint32_t size;  /**< Set by ffx_preview_style_defaults(). */
    int32_t look;   /**< An #ffx_look. Default water. */
    ffx_vec3 color; /**< Of a ball, or of deep water. Default a sea blue. */
    /** Metres. 0 means 0.5 spacings for spheres, 1 for a surface (2 in 2D), 1.5 for splats. */
    float radius;
    /** The speed, in m/s, at which the colour has faded to white. 0 (default) leaves it alone. */
    float white_speed;
} ffx_preview_style;

/** Fills `config`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_preview_defaults(ffx_preview_config *config, size_t size);

/**
 * Sets `eye` and `target` so that the camera looks along `direction` and `box`, which may be flat,
 * just fits the image. Set the other fields first. For an orthographic view of a deep box it
 * narrows `field_of_view` too, to keep the eye outside.
 */
FFX_API ffx_status ffx_preview_frame_box(ffx_preview_config *config, ffx_box box,
                                         ffx_vec3 direction);

/** Fills `style`, whose sizeof is `size`, with the defaults. */
FFX_API ffx_status ffx_preview_style_defaults(ffx_preview_style *style, size_t size);

/** Makes a preview with a clear image. It holds about 70 bytes a sample. */
FFX_API ffx_status ffx_preview_create(ffx_context *context, const ffx_preview_config *config,
                                      ffx_preview **preview);

/** Gives up the caller's hold on the preview. */
FFX_API void ffx_preview_destroy(ffx_preview *preview);

/** Fills `config`, whose sizeof is `size`, with the settings in use. */
FFX_API ffx_status ffx_preview_get_config(const ffx_preview *preview, ffx_preview_config *config,
                                          size_t size);

/** Replaces the settings and clears the image. After any failure both are as they were. */
FFX_API ffx_status ffx_preview_set_config(ffx_preview *preview, const ffx_preview_config *config);

/** Starts a new image. */
FFX_API ffx_status ffx_preview_clear(ffx_preview *preview);

/**
 * Draws a 2D or 3D set. A NULL `style` means the defaults. A particle that reaches nearer than
 * `near_distance` is left out whole.
 */
FFX_API ffx_status ffx_preview_draw_particles(ffx_preview *preview, const ffx_particles *particles,
                                              const ffx_preview_style *style);

/** Draws both sides of a mesh, shaded smoothly except at sharp creases. */
FFX_API ffx_status ffx_preview_draw_mesh(ffx_preview *preview, const ffx_mesh *mesh,
                                         ffx_vec3 color);

/** Draws a shape as it is posed now, and as the solvers see it. */
FFX_API ffx_status ffx_preview_draw_shape(ffx_preview *preview, const ffx_shape *shape,
                                          ffx_vec3 color);

/** Draws the edges of `box`, which may be flat, and a tiled floor on the face opposite to `up`. */
FFX_API ffx_status ffx_preview_draw_tank(ffx_preview *preview, ffx_box box);

/**
 * Copies out what has been drawn since the image was cleared: rows from the top, each pixel as red,
 * green, blue and an alpha of 255. `capacity` counts bytes, and 4 x width x height are needed.
 */
FFX_API ffx_status ffx_preview_get_pixels(ffx_preview *preview, uint8_t *rgba, size_t capacity);

/** @} */
