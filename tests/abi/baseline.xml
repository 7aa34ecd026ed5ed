<abi-corpus version='2.1' soname='libfluidfx.so.1'>
  <elf-function-symbols>
    <elf-symbol name='ffx_checkpoint_add_cloth' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_add_coupling' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_add_emitter' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_add_flip' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_add_mesher' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_add_particles' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_add_shape' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_add_sph' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_add_turbulence' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_get_note' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_get_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_note_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_restore' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_restore_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_save_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_checkpoint_set_note' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_add_collider' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_attach' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_defaults' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_get_collider_force' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_get_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_get_forces' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_get_masses' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_get_mesh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_get_pin_force' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_get_pins' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_get_positions' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_get_stage_time' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_get_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_get_velocities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_move_bodies' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_move_pins' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_pin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_pin_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_remove_collider' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_sample' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_set_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_set_forces' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_set_pin_velocities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_set_positions' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_set_skin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_set_velocities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_sew' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_stage_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_step' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_teleport' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_unpin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_cloth_vertex_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_context_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_context_defaults' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_context_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_context_get_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_context_get_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_add_cloth' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_defaults' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_get_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_get_stage_time' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_get_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_remove_cloth' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_set_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_stage_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_step_cloth' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_step_flip' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_coupling_step_sph' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_device_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_device_get_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_emitter_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_emitter_defaults' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_emitter_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_emitter_get_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_emitter_get_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_emitter_set_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_emitter_step' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_add_collider' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_defaults' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_get_collider_force' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_get_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_get_stage_time' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_get_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_move_bodies' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_remove_collider' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_set_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_stage_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_flip_step' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_last_error' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_attribute_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_create_grid' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_create_polygons' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_get_attribute' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_get_attribute_components' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_get_bounds' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_get_normals' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_get_triangles' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_get_velocities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_get_vertices' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_read_vertices' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_remove_attribute' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_set_attribute' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_set_normals' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_set_velocities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_triangle_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_vertex_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesh_write' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesher_add_collider' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesher_build' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesher_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesher_defaults' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesher_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesher_get_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesher_get_stage_time' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesher_get_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesher_remove_collider' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesher_set_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_mesher_stage_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_attribute_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_clear' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_defaults' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_fill' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_get_attribute' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_get_attribute_components' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_get_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_get_ids' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_get_positions' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_get_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_get_velocities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_remove_attribute' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_remove_inside' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_set_attribute' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_set_positions' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_set_velocities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_particles_write' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_clear' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_defaults' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_draw_mesh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_draw_particles' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_draw_shape' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_draw_tank' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_frame_box' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_get_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_get_pixels' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_set_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_preview_style_defaults' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_create_box' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_create_capsule' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_create_cylinder' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_create_half_space' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_create_mesh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_create_sphere' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_get_bounds' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_get_distances' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_get_friction' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_get_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_get_mass' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_get_moments' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_get_pose' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_get_velocity' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_get_vertices' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_mesh_defaults' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_set_friction' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_set_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_set_mass' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_set_pose' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_set_velocity' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_set_vertices' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_teleport' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_shape_vertex_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_add_collider' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_defaults' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_get_collider_force' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_get_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_get_stage_time' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_get_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_move_bodies' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_remove_collider' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_set_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_stage_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_sph_step' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_add_collider' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_defaults' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_get_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_get_points' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_get_stage_time' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_get_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_remove_collider' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_set_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_set_heights' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_stage_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_turbulence_step' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ffx_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_enum_ffx_cloth_method' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_enum_ffx_coupling_method' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_enum_ffx_device' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_enum_ffx_drift_correction' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_enum_ffx_look' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_enum_ffx_match' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_enum_ffx_pressure_solver' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_enum_ffx_projection' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_enum_ffx_simd' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_enum_ffx_sph_method' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_enum_ffx_status' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_enum_ffx_transfer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_box' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_cloth_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_cloth_method' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_cloth_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_context_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_context_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_coupling_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_coupling_method' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_coupling_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_device' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_device_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_drift_correction' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_emitter_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_emitter_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_flip_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_flip_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_look' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_match' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_mesher_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_mesher_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_particles_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_particles_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_pressure_solver' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_preview_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_preview_style' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_projection' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_quat' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_shape_mesh_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_simd' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_sph_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_sph_method' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_sph_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_status' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_transfer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_triangle' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_turbulence_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_turbulence_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ffx_vec3' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_box' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_cloth_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_cloth_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_context_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_context_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_coupling_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_coupling_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_device_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_emitter_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_emitter_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_flip_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_flip_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_mesher_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_mesher_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_particles_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_particles_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_preview_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_preview_style' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_quat' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_shape_mesh_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_sph_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_sph_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_triangle' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_turbulence_config' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_turbulence_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_struct_ffx_vec3' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='&lt;stdin&gt;' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='1024' id='e3204322'>
      <subrange length='128' type-id='f0981eeb' id='1eb1687a'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='ffx_cloth_method' id='cb0fc4f1'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='FFX_CLOTH_FORCES' value='0'/>
      <enumerator name='FFX_CLOTH_XPBD' value='1'/>
    </enum-decl>
    <enum-decl name='ffx_coupling_method' id='275e93ee'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='FFX_COUPLING_SAMPLES' value='0'/>
      <enumerator name='FFX_COUPLING_CCD' value='1'/>
    </enum-decl>
    <enum-decl name='ffx_device' id='30f8ae87'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='FFX_DEVICE_CPU' value='0'/>
      <enumerator name='FFX_DEVICE_OPENCL' value='1'/>
    </enum-decl>
    <enum-decl name='ffx_drift_correction' id='6cc8c661'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='FFX_DRIFT_POSITION' value='0'/>
      <enumerator name='FFX_DRIFT_VELOCITY' value='1'/>
    </enum-decl>
    <enum-decl name='ffx_look' id='2e934572'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='FFX_LOOK_WATER' value='0'/>
      <enumerator name='FFX_LOOK_SPHERES' value='1'/>
      <enumerator name='FFX_LOOK_SURFACE' value='2'/>
      <enumerator name='FFX_LOOK_SPLATS' value='3'/>
    </enum-decl>
    <enum-decl name='ffx_match' id='7cfeff92'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='FFX_MATCH_ID' value='0'/>
      <enumerator name='FFX_MATCH_VELOCITY' value='1'/>
    </enum-decl>
    <enum-decl name='ffx_pressure_solver' id='c76b52d4'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='FFX_PRESSURE_MULTIGRID' value='0'/>
      <enumerator name='FFX_PRESSURE_GAUSS_SEIDEL' value='1'/>
    </enum-decl>
    <enum-decl name='ffx_projection' id='18b0555c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='FFX_PROJECTION_PERSPECTIVE' value='0'/>
      <enumerator name='FFX_PROJECTION_ORTHOGRAPHIC' value='1'/>
    </enum-decl>
    <enum-decl name='ffx_simd' id='c2a05754'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='FFX_SIMD_AUTO' value='0'/>
      <enumerator name='FFX_SIMD_BASELINE' value='1'/>
      <enumerator name='FFX_SIMD_AVX2' value='2'/>
      <enumerator name='FFX_SIMD_NEON' value='3'/>
    </enum-decl>
    <enum-decl name='ffx_sph_method' id='a661a22a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='FFX_SPH_DFSPH' value='0'/>
      <enumerator name='FFX_SPH_WCSPH' value='1'/>
      <enumerator name='FFX_SPH_MULLER' value='2'/>
    </enum-decl>
    <enum-decl name='ffx_status' id='15d8aacb'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='FFX_OK' value='0'/>
      <enumerator name='FFX_ERROR_ARGUMENT' value='1'/>
      <enumerator name='FFX_ERROR_MEMORY' value='2'/>
      <enumerator name='FFX_ERROR_CAPACITY' value='3'/>
      <enumerator name='FFX_ERROR_LIMIT' value='4'/>
      <enumerator name='FFX_ERROR_CANCELLED' value='5'/>
      <enumerator name='FFX_ERROR_UNSTABLE' value='6'/>
      <enumerator name='FFX_ERROR_IO' value='7'/>
      <enumerator name='FFX_ERROR_FORMAT' value='8'/>
      <enumerator name='FFX_ERROR_UNSUPPORTED' value='9'/>
      <enumerator name='FFX_ERROR_DEVICE' value='10'/>
    </enum-decl>
    <enum-decl name='ffx_transfer' id='51a5cf2a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='FFX_TRANSFER_FLIP' value='0'/>
      <enumerator name='FFX_TRANSFER_PIC' value='1'/>
      <enumerator name='FFX_TRANSFER_APIC' value='2'/>
    </enum-decl>
    <type-decl name='float' size-in-bits='32' id='a6c45d85'/>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='ffx_box' size-in-bits='192' is-struct='yes' visibility='default' id='19feb2b1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='lower' type-id='7d393efa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='upper' type-id='7d393efa' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_cloth_config' size-in-bits='960' is-struct='yes' visibility='default' id='f0170633'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='method' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='gravity' type-id='7d393efa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='areal_density' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='stretch_stiffness' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='shear_stiffness' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='bend_stiffness' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='damping' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='strain_limit' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='air_density' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='wind' type-id='7d393efa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='normal_drag' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='tangential_drag' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='tethers' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='max_substep' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='target_substep' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='thickness' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='736'>
        <var-decl name='friction' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='layer_friction' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='self_collision' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='weld' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='864'>
        <var-decl name='sleep_speed' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='jump_speed' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_cloth_stats' size-in-bits='320' is-struct='yes' visibility='default' id='ab6e1840'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='substeps' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='advanced' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='springs' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='pins' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='max_strain' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='max_speed' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='sleeping' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='stitches' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_context_config' size-in-bits='832' is-struct='yes' visibility='default' id='99d8494a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='threads' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='device' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='simd' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='memory_limit' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='allocate' type-id='a968013f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='deallocate' type-id='dd470c0e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='allocator_user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='progress' type-id='2e389283' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='progress_user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='device_index' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='progress_interval' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='enqueue_task' type-id='0cfde508' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='finish_task' type-id='b95b2e2b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='task_user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_context_stats' size-in-bits='640' is-struct='yes' visibility='default' id='d365d797'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='threads' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='device' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='simd' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='memory_used' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='memory_peak' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='allocations' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='device_index' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='launches' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='device_reads' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='bytes_from_device' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='bytes_to_device' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_coupling_config' size-in-bits='128' is-struct='yes' visibility='default' id='733adf3e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='method' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sample_spacing' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='friction' type-id='a6c45d85' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_coupling_stats' size-in-bits='384' is-struct='yes' visibility='default' id='19286c23'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='substeps' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='advanced' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='contact_substeps' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='corrections' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='crowded' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_device_info' size-in-bits='3264' is-struct='yes' visibility='default' id='7b78b1f3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='is_gpu' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='shares_memory' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='compute_units' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='memory' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='name' type-id='e3204322' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='platform' type-id='e3204322' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='driver' type-id='e3204322' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_emitter_config' size-in-bits='256' is-struct='yes' visibility='default' id='28e26bb9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='position' type-id='7d393efa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='velocity' type-id='7d393efa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='radius' type-id='a6c45d85' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_emitter_stats' size-in-bits='128' is-struct='yes' visibility='default' id='24e8bd76'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='emitted' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='total_emitted' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_flip_config' size-in-bits='832' is-struct='yes' visibility='default' id='5a246c02'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='domain' type-id='939e311a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='gravity' type-id='7d393efa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='cell_size' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='transfer' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='pic_time' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='max_cfl' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='max_substep' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='pressure_solver' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='tolerance' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='max_iterations' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='over_relaxation' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='drift_correction' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='drift_rate' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='push_apart_passes' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='736'>
        <var-decl name='particle_radius' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='wall_friction' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='drift_iterations' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_flip_stats' size-in-bits='384' is-struct='yes' visibility='default' id='a1e1c62f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='substeps' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='advanced' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='removed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='iterations' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='converged' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='residual' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='liquid_cells' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='excess_volume' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_mesher_config' size-in-bits='320' is-struct='yes' visibility='default' id='6c6ffc91'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='domain' type-id='939e311a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='cell_size' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='smoothing' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='attributes' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_mesher_stats' size-in-bits='256' is-struct='yes' visibility='default' id='f7b149ee'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='cell_size' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='vertices' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='triangles' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='volume' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_particles_config' size-in-bits='128' is-struct='yes' visibility='default' id='fe308f62'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='spacing' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='density' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='dimensions' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_particles_stats' size-in-bits='320' is-struct='yes' visibility='default' id='9d1f1e0f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='max_speed' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='bounds' type-id='939e311a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_preview_config' size-in-bits='640' is-struct='yes' visibility='default' id='efa3db4b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='width' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='height' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='supersampling' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='projection' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='eye' type-id='7d393efa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='target' type-id='7d393efa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='up' type-id='7d393efa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='field_of_view' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='near_distance' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='clarity' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='background' type-id='7d393efa' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_preview_style' size-in-bits='224' is-struct='yes' visibility='default' id='6ca4720a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='look' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='color' type-id='7d393efa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='radius' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='white_speed' type-id='a6c45d85' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_quat' size-in-bits='128' is-struct='yes' visibility='default' id='7e34b56f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='x' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='y' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='z' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='w' type-id='a6c45d85' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_shape_mesh_config' size-in-bits='96' is-struct='yes' visibility='default' id='9a596eee'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='resolution' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='shell' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_sph_config' size-in-bits='704' is-struct='yes' visibility='default' id='87c290b4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='method' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='domain' type-id='939e311a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='gravity' type-id='7d393efa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='viscosity' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='surface_tension' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='wall_friction' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='artificial_viscosity' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='max_cfl' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='max_substep' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='density_tolerance' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='divergence_tolerance' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='max_iterations' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='sound_speed' type-id='a6c45d85' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_sph_stats' size-in-bits='512' is-struct='yes' visibility='default' id='55826a59'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='substeps' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='advanced' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='removed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='searches' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='sound_speed' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='iterations' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='viscosity_iterations' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='converged' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='density_error' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='divergence_error' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='contacts' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='excess_volume' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_triangle' size-in-bits='96' is-struct='yes' visibility='default' id='028a83fc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='a' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='b' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='c' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_turbulence_config' size-in-bits='576' is-struct='yes' visibility='default' id='d0af0bc4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='domain' type-id='939e311a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='match' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='detail' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='strength' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='speed' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='damping' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='wavelength' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='octaves' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='curvature_radius' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='max_height' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='rounds' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='inset' type-id='a6c45d85' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_turbulence_stats' size-in-bits='448' is-struct='yes' visibility='default' id='cdf695c9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='substeps' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='advanced' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='points' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='added' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='removed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='point_spacing' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='speed' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='damping' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='max_height' type-id='a6c45d85' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ffx_vec3' size-in-bits='96' is-struct='yes' visibility='default' id='31e386ab'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='x' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='y' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='z' type-id='a6c45d85' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='ffx_allocate_fn' type-id='0bc7c9b4' id='a968013f'/>
    <typedef-decl name='ffx_box' type-id='19feb2b1' id='939e311a'/>
    <typedef-decl name='ffx_checkpoint' type-id='8f19ba36' id='000c67a7'/>
    <typedef-decl name='ffx_cloth' type-id='9c8855f4' id='deee7dc3'/>
    <typedef-decl name='ffx_cloth_config' type-id='f0170633' id='c47a3392'/>
    <typedef-decl name='ffx_cloth_method' type-id='cb0fc4f1' id='97490f7d'/>
    <typedef-decl name='ffx_cloth_stats' type-id='ab6e1840' id='5437dc1f'/>
    <typedef-decl name='ffx_context' type-id='417cbe0b' id='077cde74'/>
    <typedef-decl name='ffx_context_config' type-id='99d8494a' id='0166dbb3'/>
    <typedef-decl name='ffx_context_stats' type-id='d365d797' id='f57a5cc0'/>
    <typedef-decl name='ffx_coupling' type-id='6048406f' id='8c15b81e'/>
    <typedef-decl name='ffx_coupling_config' type-id='733adf3e' id='59a2bb51'/>
    <typedef-decl name='ffx_coupling_method' type-id='275e93ee' id='45225e82'/>
    <typedef-decl name='ffx_coupling_stats' type-id='19286c23' id='e0d6b7ae'/>
    <typedef-decl name='ffx_deallocate_fn' type-id='1f6ac5aa' id='dd470c0e'/>
    <typedef-decl name='ffx_device' type-id='30f8ae87' id='558941bb'/>
    <typedef-decl name='ffx_device_info' type-id='7b78b1f3' id='5aa296d0'/>
    <typedef-decl name='ffx_drift_correction' type-id='6cc8c661' id='bb066f6d'/>
    <typedef-decl name='ffx_emitter' type-id='da155336' id='07e1dd15'/>
    <typedef-decl name='ffx_emitter_config' type-id='28e26bb9' id='e2fa9f28'/>
    <typedef-decl name='ffx_emitter_stats' type-id='24e8bd76' id='4ef0adc5'/>
    <typedef-decl name='ffx_enqueue_task_fn' type-id='7e5737d9' id='0cfde508'/>
    <typedef-decl name='ffx_finish_task_fn' type-id='debb4ee8' id='b95b2e2b'/>
    <typedef-decl name='ffx_flip' type-id='f7302a33' id='388d22de'/>
    <typedef-decl name='ffx_flip_config' type-id='5a246c02' id='9d087b11'/>
    <typedef-decl name='ffx_flip_stats' type-id='a1e1c62f' id='7b9fe16e'/>
    <typedef-decl name='ffx_look' type-id='2e934572' id='27b4656e'/>
    <typedef-decl name='ffx_match' type-id='7cfeff92' id='fde86a1e'/>
    <typedef-decl name='ffx_mesh' type-id='5cc6636d' id='11f68754'/>
    <typedef-decl name='ffx_mesher' type-id='e0a0ef5e' id='5ced1583'/>
    <typedef-decl name='ffx_mesher_config' type-id='6c6ffc91' id='8c6df852'/>
    <typedef-decl name='ffx_mesher_stats' type-id='f7b149ee' id='b71f0ddf'/>
    <typedef-decl name='ffx_particles' type-id='3b3592d3' id='d38a154c'/>
    <typedef-decl name='ffx_particles_config' type-id='fe308f62' id='b1588d1b'/>
    <typedef-decl name='ffx_particles_stats' type-id='9d1f1e0f' id='70eeae28'/>
    <typedef-decl name='ffx_pressure_solver' type-id='c76b52d4' id='ac3d9d80'/>
    <typedef-decl name='ffx_preview' type-id='ee6a297c' id='7e5c556f'/>
    <typedef-decl name='ffx_preview_config' type-id='efa3db4b' id='2177763e'/>
    <typedef-decl name='ffx_preview_style' type-id='6ca4720a' id='60a681b5'/>
    <typedef-decl name='ffx_progress_fn' type-id='4aacc700' id='2e389283'/>
    <typedef-decl name='ffx_projection' type-id='18b0555c' id='6f5b45a8'/>
    <typedef-decl name='ffx_quat' type-id='7e34b56f' id='ebb1bab6'/>
    <typedef-decl name='ffx_shape' type-id='73c16e8d' id='1edc3b9e'/>
    <typedef-decl name='ffx_shape_mesh_config' type-id='9a596eee' id='f7cc40d9'/>
    <typedef-decl name='ffx_simd' type-id='c2a05754' id='c04e2ae8'/>
    <typedef-decl name='ffx_sph' type-id='c911da41' id='4751cb52'/>
    <typedef-decl name='ffx_sph_config' type-id='87c290b4' id='8a0125d5'/>
    <typedef-decl name='ffx_sph_method' type-id='a661a22a' id='9ab3c33e'/>
    <typedef-decl name='ffx_sph_stats' type-id='55826a59' id='442f8e9a'/>
    <typedef-decl name='ffx_status' type-id='15d8aacb' id='37c00c07'/>
    <typedef-decl name='ffx_task_fn' type-id='b7f9d8e6' id='f0fe01a1'/>
    <typedef-decl name='ffx_transfer' type-id='51a5cf2a' id='ef08b3ee'/>
    <typedef-decl name='ffx_triangle' type-id='028a83fc' id='6f031bad'/>
    <typedef-decl name='ffx_turbulence' type-id='99bb86d1' id='0f9eca9c'/>
    <typedef-decl name='ffx_turbulence_config' type-id='d0af0bc4' id='d763a02b'/>
    <typedef-decl name='ffx_turbulence_stats' type-id='cdf695c9' id='8a912f58'/>
    <typedef-decl name='ffx_vec3' type-id='31e386ab' id='7d393efa'/>
    <typedef-decl name='int32_t' type-id='95e97e5e' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='95e97e5f' id='9da381c4'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='f0981eec' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='f0981eeb' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='002ac4a6' id='b96825af'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='000c67a7' const='yes' id='f4fd4577'/>
    <pointer-type-def type-id='f4fd4577' size-in-bits='64' id='07b43167'/>
    <qualified-type-def type-id='deee7dc3' const='yes' id='9d0803d3'/>
    <pointer-type-def type-id='9d0803d3' size-in-bits='64' id='2c9e40fb'/>
    <qualified-type-def type-id='c47a3392' const='yes' id='0d215a62'/>
    <pointer-type-def type-id='0d215a62' size-in-bits='64' id='f3811f58'/>
    <qualified-type-def type-id='077cde74' const='yes' id='89dfb7c4'/>
    <pointer-type-def type-id='89dfb7c4' size-in-bits='64' id='f92e8baa'/>
    <qualified-type-def type-id='0166dbb3' const='yes' id='c6a8d903'/>
    <pointer-type-def type-id='c6a8d903' size-in-bits='64' id='e4cddb8b'/>
    <qualified-type-def type-id='8c15b81e' const='yes' id='affddd6e'/>
    <pointer-type-def type-id='affddd6e' size-in-bits='64' id='50a3520c'/>
    <qualified-type-def type-id='59a2bb51' const='yes' id='0db6d821'/>
    <pointer-type-def type-id='0db6d821' size-in-bits='64' id='a1d61951'/>
    <qualified-type-def type-id='07e1dd15' const='yes' id='e47203e5'/>
    <pointer-type-def type-id='e47203e5' size-in-bits='64' id='6e7bfedd'/>
    <qualified-type-def type-id='e2fa9f28' const='yes' id='339cc278'/>
    <pointer-type-def type-id='339cc278' size-in-bits='64' id='91c5e716'/>
    <qualified-type-def type-id='388d22de' const='yes' id='55a8fb0e'/>
    <pointer-type-def type-id='55a8fb0e' size-in-bits='64' id='fd0359ac'/>
    <qualified-type-def type-id='9d087b11' const='yes' id='be206a81'/>
    <pointer-type-def type-id='be206a81' size-in-bits='64' id='f807eb31'/>
    <qualified-type-def type-id='11f68754' const='yes' id='d4770e44'/>
    <pointer-type-def type-id='d4770e44' size-in-bits='64' id='e56bb72a'/>
    <qualified-type-def type-id='5ced1583' const='yes' id='71d1d213'/>
    <pointer-type-def type-id='71d1d213' size-in-bits='64' id='664defbb'/>
    <qualified-type-def type-id='8c6df852' const='yes' id='d66679a2'/>
    <pointer-type-def type-id='d66679a2' size-in-bits='64' id='0b515118'/>
    <qualified-type-def type-id='d38a154c' const='yes' id='61b3b5bc'/>
    <pointer-type-def type-id='61b3b5bc' size-in-bits='64' id='63e6db22'/>
    <qualified-type-def type-id='b1588d1b' const='yes' id='80721c8b'/>
    <pointer-type-def type-id='80721c8b' size-in-bits='64' id='d4a31173'/>
    <qualified-type-def type-id='7e5c556f' const='yes' id='8d23db5f'/>
    <pointer-type-def type-id='8d23db5f' size-in-bits='64' id='a472792f'/>
    <qualified-type-def type-id='2177763e' const='yes' id='660a25ee'/>
    <pointer-type-def type-id='660a25ee' size-in-bits='64' id='65f9738c'/>
    <qualified-type-def type-id='60a681b5' const='yes' id='002658e5'/>
    <pointer-type-def type-id='002658e5' size-in-bits='64' id='0b5dcddd'/>
    <qualified-type-def type-id='1edc3b9e' const='yes' id='8db2d58e'/>
    <pointer-type-def type-id='8db2d58e' size-in-bits='64' id='b486512c'/>
    <qualified-type-def type-id='f7cc40d9' const='yes' id='d79ce6a9'/>
    <pointer-type-def type-id='d79ce6a9' size-in-bits='64' id='eefee039'/>
    <qualified-type-def type-id='4751cb52' const='yes' id='d7008b82'/>
    <pointer-type-def type-id='d7008b82' size-in-bits='64' id='1ddbd978'/>
    <qualified-type-def type-id='8a0125d5' const='yes' id='14595b85'/>
    <pointer-type-def type-id='14595b85' size-in-bits='64' id='b7ab547d'/>
    <qualified-type-def type-id='6f031bad' const='yes' id='11c6be3d'/>
    <pointer-type-def type-id='11c6be3d' size-in-bits='64' id='12dd3e35'/>
    <qualified-type-def type-id='0f9eca9c' const='yes' id='dfa8dfec'/>
    <pointer-type-def type-id='dfa8dfec' size-in-bits='64' id='dcd844b2'/>
    <qualified-type-def type-id='d763a02b' const='yes' id='9d33e0fb'/>
    <pointer-type-def type-id='9d33e0fb' size-in-bits='64' id='49aae903'/>
    <qualified-type-def type-id='7d393efa' const='yes' id='f88aaf4a'/>
    <pointer-type-def type-id='f88aaf4a' size-in-bits='64' id='a2521420'/>
    <qualified-type-def type-id='a6c45d85' const='yes' id='73f3791e'/>
    <pointer-type-def type-id='73f3791e' size-in-bits='64' id='bc47ccdc'/>
    <qualified-type-def type-id='8f92235e' const='yes' id='b9930aae'/>
    <pointer-type-def type-id='b9930aae' size-in-bits='64' id='a6798dcc'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286'/>
    <pointer-type-def type-id='19feb2b1' size-in-bits='64' id='bb93f5a9'/>
    <pointer-type-def type-id='939e311a' size-in-bits='64' id='bb93f5aa'/>
    <pointer-type-def type-id='000c67a7' size-in-bits='64' id='efad699c'/>
    <pointer-type-def type-id='efad699c' size-in-bits='64' id='03fd6982'/>
    <pointer-type-def type-id='deee7dc3' size-in-bits='64' id='4173b092'/>
    <pointer-type-def type-id='4173b092' size-in-bits='64' id='c11f31a8'/>
    <pointer-type-def type-id='f0170633' size-in-bits='64' id='bb5f3f23'/>
    <pointer-type-def type-id='c47a3392' size-in-bits='64' id='bb5f3f24'/>
    <pointer-type-def type-id='cb0fc4f1' size-in-bits='64' id='74cc1e02'/>
    <pointer-type-def type-id='97490f7d' size-in-bits='64' id='74cc1e03'/>
    <pointer-type-def type-id='ab6e1840' size-in-bits='64' id='9027e626'/>
    <pointer-type-def type-id='5437dc1f' size-in-bits='64' id='9027e627'/>
    <pointer-type-def type-id='077cde74' size-in-bits='64' id='b9ff918b'/>
    <pointer-type-def type-id='b9ff918b' size-in-bits='64' id='6e524073'/>
    <pointer-type-def type-id='99d8494a' size-in-bits='64' id='be844a68'/>
    <pointer-type-def type-id='0166dbb3' size-in-bits='64' id='be844a69'/>
    <pointer-type-def type-id='d365d797' size-in-bits='64' id='0bb1ad2f'/>
    <pointer-type-def type-id='f57a5cc0' size-in-bits='64' id='0bb1ad30'/>
    <pointer-type-def type-id='8c15b81e' size-in-bits='64' id='5a3d9777'/>
    <pointer-type-def type-id='5a3d9777' size-in-bits='64' id='6bf54767'/>
    <pointer-type-def type-id='733adf3e' size-in-bits='64' id='b72e46a4'/>
    <pointer-type-def type-id='59a2bb51' size-in-bits='64' id='b72e46a5'/>
    <pointer-type-def type-id='275e93ee' size-in-bits='64' id='f3943809'/>
    <pointer-type-def type-id='45225e82' size-in-bits='64' id='f394380a'/>
    <pointer-type-def type-id='19286c23' size-in-bits='64' id='327d13b3'/>
    <pointer-type-def type-id='e0d6b7ae' size-in-bits='64' id='327d13b4'/>
    <pointer-type-def type-id='30f8ae87' size-in-bits='64' id='ffc8eeb0'/>
    <pointer-type-def type-id='558941bb' size-in-bits='64' id='ffc8eeb1'/>
    <pointer-type-def type-id='7b78b1f3' size-in-bits='64' id='c0642813'/>
    <pointer-type-def type-id='5aa296d0' size-in-bits='64' id='c0642814'/>
    <pointer-type-def type-id='6cc8c661' size-in-bits='64' id='9382589a'/>
    <pointer-type-def type-id='bb066f6d' size-in-bits='64' id='9382589b'/>
    <pointer-type-def type-id='07e1dd15' size-in-bits='64' id='f69ab23c'/>
    <pointer-type-def type-id='f69ab23c' size-in-bits='64' id='4b8658a2'/>
    <pointer-type-def type-id='28e26bb9' size-in-bits='64' id='7f5f08c1'/>
    <pointer-type-def type-id='e2fa9f28' size-in-bits='64' id='7f5f08c2'/>
    <pointer-type-def type-id='24e8bd76' size-in-bits='64' id='eb20b3ec'/>
    <pointer-type-def type-id='4ef0adc5' size-in-bits='64' id='eb20b3ed'/>
    <pointer-type-def type-id='388d22de' size-in-bits='64' id='f8f07833'/>
    <pointer-type-def type-id='f8f07833' size-in-bits='64' id='fb8d0f5b'/>
    <pointer-type-def type-id='5a246c02' size-in-bits='64' id='7f117460'/>
    <pointer-type-def type-id='9d087b11' size-in-bits='64' id='7f117461'/>
    <pointer-type-def type-id='a1e1c62f' size-in-bits='64' id='447ec6c7'/>
    <pointer-type-def type-id='7b9fe16e' size-in-bits='64' id='447ec6c8'/>
    <pointer-type-def type-id='2e934572' size-in-bits='64' id='97955d1b'/>
    <pointer-type-def type-id='27b4656e' size-in-bits='64' id='97955d1c'/>
    <pointer-type-def type-id='7cfeff92' size-in-bits='64' id='ec3da5c1'/>
    <pointer-type-def type-id='fde86a1e' size-in-bits='64' id='ec3da5c2'/>
    <pointer-type-def type-id='11f68754' size-in-bits='64' id='46cd621d'/>
    <pointer-type-def type-id='46cd621d' size-in-bits='64' id='ac519c95'/>
    <pointer-type-def type-id='5ced1583' size-in-bits='64' id='d93e8694'/>
    <pointer-type-def type-id='d93e8694' size-in-bits='64' id='bb6e1d1a'/>
    <pointer-type-def type-id='6c6ffc91' size-in-bits='64' id='770b60e9'/>
    <pointer-type-def type-id='8c6df852' size-in-bits='64' id='770b60ea'/>
    <pointer-type-def type-id='f7b149ee' size-in-bits='64' id='b21d3d54'/>
    <pointer-type-def type-id='b71f0ddf' size-in-bits='64' id='b21d3d55'/>
    <pointer-type-def type-id='d38a154c' size-in-bits='64' id='1c4e1263'/>
    <pointer-type-def type-id='1c4e1263' size-in-bits='64' id='d7e6c8eb'/>
    <pointer-type-def type-id='fe308f62' size-in-bits='64' id='fcc2fdd0'/>
    <pointer-type-def type-id='b1588d1b' size-in-bits='64' id='fcc2fdd1'/>
    <pointer-type-def type-id='9d1f1e0f' size-in-bits='64' id='6168e897'/>
    <pointer-type-def type-id='70eeae28' size-in-bits='64' id='6168e898'/>
    <pointer-type-def type-id='c76b52d4' size-in-bits='64' id='fd981e2f'/>
    <pointer-type-def type-id='ac3d9d80' size-in-bits='64' id='fd981e30'/>
    <pointer-type-def type-id='7e5c556f' size-in-bits='64' id='e2fe1c1a'/>
    <pointer-type-def type-id='e2fe1c1a' size-in-bits='64' id='86065f90'/>
    <pointer-type-def type-id='efa3db4b' size-in-bits='64' id='c43a243b'/>
    <pointer-type-def type-id='2177763e' size-in-bits='64' id='c43a243c'/>
    <pointer-type-def type-id='6ca4720a' size-in-bits='64' id='fa61e9c8'/>
    <pointer-type-def type-id='60a681b5' size-in-bits='64' id='fa61e9c9'/>
    <pointer-type-def type-id='18b0555c' size-in-bits='64' id='d60b8e35'/>
    <pointer-type-def type-id='6f5b45a8' size-in-bits='64' id='d60b8e36'/>
    <pointer-type-def type-id='7e34b56f' size-in-bits='64' id='36ddc097'/>
    <pointer-type-def type-id='ebb1bab6' size-in-bits='64' id='36ddc098'/>
    <pointer-type-def type-id='1edc3b9e' size-in-bits='64' id='db83a01d'/>
    <pointer-type-def type-id='db83a01d' size-in-bits='64' id='c7353695'/>
    <pointer-type-def type-id='9a596eee' size-in-bits='64' id='e599ea34'/>
    <pointer-type-def type-id='f7cc40d9' size-in-bits='64' id='e599ea35'/>
    <pointer-type-def type-id='c2a05754' size-in-bits='64' id='62bceba9'/>
    <pointer-type-def type-id='c04e2ae8' size-in-bits='64' id='62bcebaa'/>
    <pointer-type-def type-id='4751cb52' size-in-bits='64' id='767439e9'/>
    <pointer-type-def type-id='767439e9' size-in-bits='64' id='3bf6edf9'/>
    <pointer-type-def type-id='87c290b4' size-in-bits='64' id='545ea4a2'/>
    <pointer-type-def type-id='8a0125d5' size-in-bits='64' id='545ea4a3'/>
    <pointer-type-def type-id='a661a22a' size-in-bits='64' id='f4ec8fbf'/>
    <pointer-type-def type-id='9ab3c33e' size-in-bits='64' id='f4ec8fc0'/>
    <pointer-type-def type-id='55826a59' size-in-bits='64' id='c39ef351'/>
    <pointer-type-def type-id='442f8e9a' size-in-bits='64' id='c39ef352'/>
    <pointer-type-def type-id='15d8aacb' size-in-bits='64' id='2b8e1f88'/>
    <pointer-type-def type-id='37c00c07' size-in-bits='64' id='2b8e1f89'/>
    <pointer-type-def type-id='51a5cf2a' size-in-bits='64' id='c5462d5b'/>
    <pointer-type-def type-id='ef08b3ee' size-in-bits='64' id='c5462d5c'/>
    <pointer-type-def type-id='028a83fc' size-in-bits='64' id='e414572a'/>
    <pointer-type-def type-id='6f031bad' size-in-bits='64' id='e414572b'/>
    <pointer-type-def type-id='0f9eca9c' size-in-bits='64' id='a9b96a99'/>
    <pointer-type-def type-id='a9b96a99' size-in-bits='64' id='e1e2f7c9'/>
    <pointer-type-def type-id='d0af0bc4' size-in-bits='64' id='d5b79c52'/>
    <pointer-type-def type-id='d763a02b' size-in-bits='64' id='d5b79c53'/>
    <pointer-type-def type-id='cdf695c9' size-in-bits='64' id='ab0dfa61'/>
    <pointer-type-def type-id='8a912f58' size-in-bits='64' id='ab0dfa62'/>
    <pointer-type-def type-id='31e386ab' size-in-bits='64' id='a118de8b'/>
    <pointer-type-def type-id='7d393efa' size-in-bits='64' id='a118de8c'/>
    <pointer-type-def type-id='a6c45d85' size-in-bits='64' id='361f7a7d'/>
    <pointer-type-def type-id='3ff5601b' size-in-bits='64' id='4aafb922'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <pointer-type-def type-id='662663be' size-in-bits='64' id='4aacc700'/>
    <pointer-type-def type-id='8f92235e' size-in-bits='64' id='90421557'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='b96825af' size-in-bits='64' id='ae3e8ca6'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='c039af2e' size-in-bits='64' id='debb4ee8'/>
    <pointer-type-def type-id='65c9a2a8' size-in-bits='64' id='1f6ac5aa'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='fef43c7d' size-in-bits='64' id='7e5737d9'/>
    <pointer-type-def type-id='3b757b4a' size-in-bits='64' id='0bc7c9b4'/>
    <class-decl name='ffx_checkpoint' is-struct='yes' visibility='default' is-declaration-only='yes' id='8f19ba36'/>
    <class-decl name='ffx_cloth' is-struct='yes' visibility='default' is-declaration-only='yes' id='9c8855f4'/>
    <class-decl name='ffx_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='417cbe0b'/>
    <class-decl name='ffx_coupling' is-struct='yes' visibility='default' is-declaration-only='yes' id='6048406f'/>
    <class-decl name='ffx_emitter' is-struct='yes' visibility='default' is-declaration-only='yes' id='da155336'/>
    <class-decl name='ffx_flip' is-struct='yes' visibility='default' is-declaration-only='yes' id='f7302a33'/>
    <class-decl name='ffx_mesh' is-struct='yes' visibility='default' is-declaration-only='yes' id='5cc6636d'/>
    <class-decl name='ffx_mesher' is-struct='yes' visibility='default' is-declaration-only='yes' id='e0a0ef5e'/>
    <class-decl name='ffx_particles' is-struct='yes' visibility='default' is-declaration-only='yes' id='3b3592d3'/>
    <class-decl name='ffx_preview' is-struct='yes' visibility='default' is-declaration-only='yes' id='ee6a297c'/>
    <class-decl name='ffx_shape' is-struct='yes' visibility='default' is-declaration-only='yes' id='73c16e8d'/>
    <class-decl name='ffx_sph' is-struct='yes' visibility='default' is-declaration-only='yes' id='c911da41'/>
    <class-decl name='ffx_turbulence' is-struct='yes' visibility='default' is-declaration-only='yes' id='99bb86d1'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='ffx_version' mangled-name='ffx_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_version'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ffx_last_error' mangled-name='ffx_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_last_error'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ffx_device_count' mangled-name='ffx_device_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_device_count'>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='ffx_device_get_info' mangled-name='ffx_device_get_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_device_get_info'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c0642814'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_context_defaults' mangled-name='ffx_context_defaults' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_context_defaults'>
      <parameter type-id='be844a69'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_context_create' mangled-name='ffx_context_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_context_create'>
      <parameter type-id='e4cddb8b'/>
      <parameter type-id='6e524073'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_context_get_config' mangled-name='ffx_context_get_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_context_get_config'>
      <parameter type-id='f92e8baa'/>
      <parameter type-id='be844a69'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_context_get_stats' mangled-name='ffx_context_get_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_context_get_stats'>
      <parameter type-id='f92e8baa'/>
      <parameter type-id='0bb1ad30'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_context_destroy' mangled-name='ffx_context_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_context_destroy'>
      <parameter type-id='b9ff918b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_mesh_create' mangled-name='ffx_mesh_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_create'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='12dd3e35'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='ac519c95'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_create_polygons' mangled-name='ffx_mesh_create_polygons' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_create_polygons'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='ac519c95'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_create_grid' mangled-name='ffx_mesh_create_grid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_create_grid'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='ac519c95'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_read' mangled-name='ffx_mesh_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_read'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='ac519c95'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_read_vertices' mangled-name='ffx_mesh_read_vertices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_read_vertices'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='ac519c95'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_write' mangled-name='ffx_mesh_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_write'>
      <parameter type-id='e56bb72a'/>
      <parameter type-id='80f4b756'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_destroy' mangled-name='ffx_mesh_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_destroy'>
      <parameter type-id='46cd621d'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_mesh_vertex_count' mangled-name='ffx_mesh_vertex_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_vertex_count'>
      <parameter type-id='e56bb72a'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='ffx_mesh_triangle_count' mangled-name='ffx_mesh_triangle_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_triangle_count'>
      <parameter type-id='e56bb72a'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='ffx_mesh_get_bounds' mangled-name='ffx_mesh_get_bounds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_get_bounds'>
      <parameter type-id='e56bb72a'/>
      <parameter type-id='bb93f5aa'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_get_vertices' mangled-name='ffx_mesh_get_vertices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_get_vertices'>
      <parameter type-id='e56bb72a'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_get_triangles' mangled-name='ffx_mesh_get_triangles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_get_triangles'>
      <parameter type-id='e56bb72a'/>
      <parameter type-id='e414572b'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_get_normals' mangled-name='ffx_mesh_get_normals' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_get_normals'>
      <parameter type-id='e56bb72a'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_get_velocities' mangled-name='ffx_mesh_get_velocities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_get_velocities'>
      <parameter type-id='e56bb72a'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_set_normals' mangled-name='ffx_mesh_set_normals' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_set_normals'>
      <parameter type-id='46cd621d'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_set_velocities' mangled-name='ffx_mesh_set_velocities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_set_velocities'>
      <parameter type-id='46cd621d'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_set_attribute' mangled-name='ffx_mesh_set_attribute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_set_attribute'>
      <parameter type-id='46cd621d'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='bc47ccdc'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_get_attribute' mangled-name='ffx_mesh_get_attribute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_get_attribute'>
      <parameter type-id='e56bb72a'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='361f7a7d'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_get_attribute_components' mangled-name='ffx_mesh_get_attribute_components' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_get_attribute_components'>
      <parameter type-id='e56bb72a'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4aafb922'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_remove_attribute' mangled-name='ffx_mesh_remove_attribute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_remove_attribute'>
      <parameter type-id='46cd621d'/>
      <parameter type-id='80f4b756'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesh_attribute_name' mangled-name='ffx_mesh_attribute_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesh_attribute_name'>
      <parameter type-id='e56bb72a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ffx_shape_create_box' mangled-name='ffx_shape_create_box' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_create_box'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='c7353695'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_create_sphere' mangled-name='ffx_shape_create_sphere' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_create_sphere'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='a6c45d85'/>
      <parameter type-id='c7353695'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_create_capsule' mangled-name='ffx_shape_create_capsule' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_create_capsule'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='a6c45d85'/>
      <parameter type-id='c7353695'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_create_cylinder' mangled-name='ffx_shape_create_cylinder' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_create_cylinder'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='a6c45d85'/>
      <parameter type-id='c7353695'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_create_half_space' mangled-name='ffx_shape_create_half_space' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_create_half_space'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='c7353695'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_mesh_defaults' mangled-name='ffx_shape_mesh_defaults' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_mesh_defaults'>
      <parameter type-id='e599ea35'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_create_mesh' mangled-name='ffx_shape_create_mesh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_create_mesh'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='e56bb72a'/>
      <parameter type-id='eefee039'/>
      <parameter type-id='c7353695'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_destroy' mangled-name='ffx_shape_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_destroy'>
      <parameter type-id='db83a01d'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_shape_set_pose' mangled-name='ffx_shape_set_pose' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_set_pose'>
      <parameter type-id='db83a01d'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='ebb1bab6'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_teleport' mangled-name='ffx_shape_teleport' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_teleport'>
      <parameter type-id='db83a01d'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='ebb1bab6'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_get_pose' mangled-name='ffx_shape_get_pose' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_get_pose'>
      <parameter type-id='b486512c'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='36ddc098'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_set_velocity' mangled-name='ffx_shape_set_velocity' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_set_velocity'>
      <parameter type-id='db83a01d'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='7d393efa'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_get_velocity' mangled-name='ffx_shape_get_velocity' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_get_velocity'>
      <parameter type-id='b486512c'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='a118de8c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_set_friction' mangled-name='ffx_shape_set_friction' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_set_friction'>
      <parameter type-id='db83a01d'/>
      <parameter type-id='a6c45d85'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_get_friction' mangled-name='ffx_shape_get_friction' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_get_friction'>
      <parameter type-id='b486512c'/>
      <parameter type-id='361f7a7d'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_set_mass' mangled-name='ffx_shape_set_mass' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_set_mass'>
      <parameter type-id='db83a01d'/>
      <parameter type-id='a6c45d85'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='bc47ccdc'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_get_mass' mangled-name='ffx_shape_get_mass' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_get_mass'>
      <parameter type-id='b486512c'/>
      <parameter type-id='361f7a7d'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='361f7a7d'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_set_load' mangled-name='ffx_shape_set_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_set_load'>
      <parameter type-id='db83a01d'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='7d393efa'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_get_load' mangled-name='ffx_shape_get_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_get_load'>
      <parameter type-id='b486512c'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='a118de8c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_get_moments' mangled-name='ffx_shape_get_moments' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_get_moments'>
      <parameter type-id='b486512c'/>
      <parameter type-id='361f7a7d'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='361f7a7d'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_set_vertices' mangled-name='ffx_shape_set_vertices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_set_vertices'>
      <parameter type-id='db83a01d'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_vertex_count' mangled-name='ffx_shape_vertex_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_vertex_count'>
      <parameter type-id='b486512c'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='ffx_shape_get_vertices' mangled-name='ffx_shape_get_vertices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_get_vertices'>
      <parameter type-id='b486512c'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_get_bounds' mangled-name='ffx_shape_get_bounds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_get_bounds'>
      <parameter type-id='b486512c'/>
      <parameter type-id='bb93f5aa'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_shape_get_distances' mangled-name='ffx_shape_get_distances' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_shape_get_distances'>
      <parameter type-id='b486512c'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='361f7a7d'/>
      <parameter type-id='a118de8c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_defaults' mangled-name='ffx_particles_defaults' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_defaults'>
      <parameter type-id='fcc2fdd1'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_create' mangled-name='ffx_particles_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_create'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='d4a31173'/>
      <parameter type-id='d7e6c8eb'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_destroy' mangled-name='ffx_particles_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_destroy'>
      <parameter type-id='1c4e1263'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_particles_get_config' mangled-name='ffx_particles_get_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_get_config'>
      <parameter type-id='63e6db22'/>
      <parameter type-id='fcc2fdd1'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_get_stats' mangled-name='ffx_particles_get_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_get_stats'>
      <parameter type-id='63e6db22'/>
      <parameter type-id='6168e898'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_count' mangled-name='ffx_particles_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_count'>
      <parameter type-id='63e6db22'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='ffx_particles_add' mangled-name='ffx_particles_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_add'>
      <parameter type-id='1c4e1263'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_fill' mangled-name='ffx_particles_fill' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_fill'>
      <parameter type-id='1c4e1263'/>
      <parameter type-id='b486512c'/>
      <parameter type-id='7d393efa'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_remove_inside' mangled-name='ffx_particles_remove_inside' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_remove_inside'>
      <parameter type-id='1c4e1263'/>
      <parameter type-id='b486512c'/>
      <parameter type-id='78c01427'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_clear' mangled-name='ffx_particles_clear' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_clear'>
      <parameter type-id='1c4e1263'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_get_positions' mangled-name='ffx_particles_get_positions' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_get_positions'>
      <parameter type-id='63e6db22'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_get_velocities' mangled-name='ffx_particles_get_velocities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_get_velocities'>
      <parameter type-id='63e6db22'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_get_ids' mangled-name='ffx_particles_get_ids' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_get_ids'>
      <parameter type-id='63e6db22'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_set_positions' mangled-name='ffx_particles_set_positions' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_set_positions'>
      <parameter type-id='1c4e1263'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_set_velocities' mangled-name='ffx_particles_set_velocities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_set_velocities'>
      <parameter type-id='1c4e1263'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_set_attribute' mangled-name='ffx_particles_set_attribute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_set_attribute'>
      <parameter type-id='1c4e1263'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='bc47ccdc'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_get_attribute' mangled-name='ffx_particles_get_attribute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_get_attribute'>
      <parameter type-id='63e6db22'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='361f7a7d'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_get_attribute_components' mangled-name='ffx_particles_get_attribute_components' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_get_attribute_components'>
      <parameter type-id='63e6db22'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4aafb922'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_remove_attribute' mangled-name='ffx_particles_remove_attribute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_remove_attribute'>
      <parameter type-id='1c4e1263'/>
      <parameter type-id='80f4b756'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_particles_attribute_name' mangled-name='ffx_particles_attribute_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_attribute_name'>
      <parameter type-id='63e6db22'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ffx_particles_write' mangled-name='ffx_particles_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_particles_write'>
      <parameter type-id='63e6db22'/>
      <parameter type-id='80f4b756'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_emitter_defaults' mangled-name='ffx_emitter_defaults' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_emitter_defaults'>
      <parameter type-id='7f5f08c2'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_emitter_create' mangled-name='ffx_emitter_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_emitter_create'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='91c5e716'/>
      <parameter type-id='4b8658a2'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_emitter_destroy' mangled-name='ffx_emitter_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_emitter_destroy'>
      <parameter type-id='f69ab23c'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_emitter_get_config' mangled-name='ffx_emitter_get_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_emitter_get_config'>
      <parameter type-id='6e7bfedd'/>
      <parameter type-id='7f5f08c2'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_emitter_set_config' mangled-name='ffx_emitter_set_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_emitter_set_config'>
      <parameter type-id='f69ab23c'/>
      <parameter type-id='91c5e716'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_emitter_step' mangled-name='ffx_emitter_step' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_emitter_step'>
      <parameter type-id='f69ab23c'/>
      <parameter type-id='1c4e1263'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_emitter_get_stats' mangled-name='ffx_emitter_get_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_emitter_get_stats'>
      <parameter type-id='6e7bfedd'/>
      <parameter type-id='eb20b3ed'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_flip_defaults' mangled-name='ffx_flip_defaults' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_defaults'>
      <parameter type-id='7f117461'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_flip_create' mangled-name='ffx_flip_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_create'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='f807eb31'/>
      <parameter type-id='fb8d0f5b'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_flip_destroy' mangled-name='ffx_flip_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_destroy'>
      <parameter type-id='f8f07833'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_flip_get_config' mangled-name='ffx_flip_get_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_get_config'>
      <parameter type-id='fd0359ac'/>
      <parameter type-id='7f117461'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_flip_set_config' mangled-name='ffx_flip_set_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_set_config'>
      <parameter type-id='f8f07833'/>
      <parameter type-id='f807eb31'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_flip_add_collider' mangled-name='ffx_flip_add_collider' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_add_collider'>
      <parameter type-id='f8f07833'/>
      <parameter type-id='db83a01d'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_flip_remove_collider' mangled-name='ffx_flip_remove_collider' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_remove_collider'>
      <parameter type-id='f8f07833'/>
      <parameter type-id='b486512c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_flip_get_collider_force' mangled-name='ffx_flip_get_collider_force' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_get_collider_force'>
      <parameter type-id='fd0359ac'/>
      <parameter type-id='b486512c'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='a118de8c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_flip_move_bodies' mangled-name='ffx_flip_move_bodies' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_move_bodies'>
      <parameter type-id='f8f07833'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_flip_step' mangled-name='ffx_flip_step' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_step'>
      <parameter type-id='f8f07833'/>
      <parameter type-id='1c4e1263'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_flip_get_stats' mangled-name='ffx_flip_get_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_get_stats'>
      <parameter type-id='fd0359ac'/>
      <parameter type-id='447ec6c8'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_flip_stage_name' mangled-name='ffx_flip_stage_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_stage_name'>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ffx_flip_get_stage_time' mangled-name='ffx_flip_get_stage_time' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_flip_get_stage_time'>
      <parameter type-id='fd0359ac'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7408d286'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_sph_defaults' mangled-name='ffx_sph_defaults' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_defaults'>
      <parameter type-id='545ea4a3'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_sph_create' mangled-name='ffx_sph_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_create'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='b7ab547d'/>
      <parameter type-id='3bf6edf9'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_sph_destroy' mangled-name='ffx_sph_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_destroy'>
      <parameter type-id='767439e9'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_sph_get_config' mangled-name='ffx_sph_get_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_get_config'>
      <parameter type-id='1ddbd978'/>
      <parameter type-id='545ea4a3'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_sph_set_config' mangled-name='ffx_sph_set_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_set_config'>
      <parameter type-id='767439e9'/>
      <parameter type-id='b7ab547d'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_sph_add_collider' mangled-name='ffx_sph_add_collider' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_add_collider'>
      <parameter type-id='767439e9'/>
      <parameter type-id='db83a01d'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_sph_remove_collider' mangled-name='ffx_sph_remove_collider' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_remove_collider'>
      <parameter type-id='767439e9'/>
      <parameter type-id='b486512c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_sph_get_collider_force' mangled-name='ffx_sph_get_collider_force' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_get_collider_force'>
      <parameter type-id='1ddbd978'/>
      <parameter type-id='b486512c'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='a118de8c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_sph_move_bodies' mangled-name='ffx_sph_move_bodies' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_move_bodies'>
      <parameter type-id='767439e9'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_sph_step' mangled-name='ffx_sph_step' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_step'>
      <parameter type-id='767439e9'/>
      <parameter type-id='1c4e1263'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_sph_get_stats' mangled-name='ffx_sph_get_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_get_stats'>
      <parameter type-id='1ddbd978'/>
      <parameter type-id='c39ef352'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_sph_stage_name' mangled-name='ffx_sph_stage_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_stage_name'>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ffx_sph_get_stage_time' mangled-name='ffx_sph_get_stage_time' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_sph_get_stage_time'>
      <parameter type-id='1ddbd978'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7408d286'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_defaults' mangled-name='ffx_cloth_defaults' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_defaults'>
      <parameter type-id='bb5f3f24'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_create' mangled-name='ffx_cloth_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_create'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='e56bb72a'/>
      <parameter type-id='f3811f58'/>
      <parameter type-id='c11f31a8'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_destroy' mangled-name='ffx_cloth_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_destroy'>
      <parameter type-id='4173b092'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_cloth_get_config' mangled-name='ffx_cloth_get_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_get_config'>
      <parameter type-id='2c9e40fb'/>
      <parameter type-id='bb5f3f24'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_set_config' mangled-name='ffx_cloth_set_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_set_config'>
      <parameter type-id='4173b092'/>
      <parameter type-id='f3811f58'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_pin' mangled-name='ffx_cloth_pin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_pin'>
      <parameter type-id='4173b092'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_unpin' mangled-name='ffx_cloth_unpin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_unpin'>
      <parameter type-id='4173b092'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_pin_count' mangled-name='ffx_cloth_pin_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_pin_count'>
      <parameter type-id='2c9e40fb'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='ffx_cloth_get_pins' mangled-name='ffx_cloth_get_pins' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_get_pins'>
      <parameter type-id='2c9e40fb'/>
      <parameter type-id='90421557'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_move_pins' mangled-name='ffx_cloth_move_pins' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_move_pins'>
      <parameter type-id='4173b092'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_set_pin_velocities' mangled-name='ffx_cloth_set_pin_velocities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_set_pin_velocities'>
      <parameter type-id='4173b092'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_attach' mangled-name='ffx_cloth_attach' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_attach'>
      <parameter type-id='4173b092'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='db83a01d'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_set_skin' mangled-name='ffx_cloth_set_skin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_set_skin'>
      <parameter type-id='4173b092'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='bc47ccdc'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_sew' mangled-name='ffx_cloth_sew' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_sew'>
      <parameter type-id='4173b092'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_teleport' mangled-name='ffx_cloth_teleport' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_teleport'>
      <parameter type-id='4173b092'/>
      <parameter type-id='7d393efa'/>
      <parameter type-id='ebb1bab6'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_set_forces' mangled-name='ffx_cloth_set_forces' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_set_forces'>
      <parameter type-id='4173b092'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_get_forces' mangled-name='ffx_cloth_get_forces' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_get_forces'>
      <parameter type-id='2c9e40fb'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_get_pin_force' mangled-name='ffx_cloth_get_pin_force' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_get_pin_force'>
      <parameter type-id='2c9e40fb'/>
      <parameter type-id='a118de8c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_add_collider' mangled-name='ffx_cloth_add_collider' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_add_collider'>
      <parameter type-id='4173b092'/>
      <parameter type-id='db83a01d'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_remove_collider' mangled-name='ffx_cloth_remove_collider' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_remove_collider'>
      <parameter type-id='4173b092'/>
      <parameter type-id='b486512c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_get_collider_force' mangled-name='ffx_cloth_get_collider_force' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_get_collider_force'>
      <parameter type-id='2c9e40fb'/>
      <parameter type-id='b486512c'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='a118de8c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_move_bodies' mangled-name='ffx_cloth_move_bodies' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_move_bodies'>
      <parameter type-id='4173b092'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_step' mangled-name='ffx_cloth_step' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_step'>
      <parameter type-id='4173b092'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_vertex_count' mangled-name='ffx_cloth_vertex_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_vertex_count'>
      <parameter type-id='2c9e40fb'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='ffx_cloth_get_positions' mangled-name='ffx_cloth_get_positions' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_get_positions'>
      <parameter type-id='2c9e40fb'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_get_velocities' mangled-name='ffx_cloth_get_velocities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_get_velocities'>
      <parameter type-id='2c9e40fb'/>
      <parameter type-id='a118de8c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_get_masses' mangled-name='ffx_cloth_get_masses' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_get_masses'>
      <parameter type-id='2c9e40fb'/>
      <parameter type-id='361f7a7d'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_set_positions' mangled-name='ffx_cloth_set_positions' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_set_positions'>
      <parameter type-id='4173b092'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_set_velocities' mangled-name='ffx_cloth_set_velocities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_set_velocities'>
      <parameter type-id='4173b092'/>
      <parameter type-id='a2521420'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_get_mesh' mangled-name='ffx_cloth_get_mesh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_get_mesh'>
      <parameter type-id='2c9e40fb'/>
      <parameter type-id='ac519c95'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_sample' mangled-name='ffx_cloth_sample' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_sample'>
      <parameter type-id='2c9e40fb'/>
      <parameter type-id='a6c45d85'/>
      <parameter type-id='d7e6c8eb'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_get_stats' mangled-name='ffx_cloth_get_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_get_stats'>
      <parameter type-id='2c9e40fb'/>
      <parameter type-id='9027e627'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_cloth_stage_name' mangled-name='ffx_cloth_stage_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_stage_name'>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ffx_cloth_get_stage_time' mangled-name='ffx_cloth_get_stage_time' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_cloth_get_stage_time'>
      <parameter type-id='2c9e40fb'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7408d286'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_coupling_defaults' mangled-name='ffx_coupling_defaults' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_defaults'>
      <parameter type-id='b72e46a5'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_coupling_create' mangled-name='ffx_coupling_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_create'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='a1d61951'/>
      <parameter type-id='6bf54767'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_coupling_destroy' mangled-name='ffx_coupling_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_destroy'>
      <parameter type-id='5a3d9777'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_coupling_get_config' mangled-name='ffx_coupling_get_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_get_config'>
      <parameter type-id='50a3520c'/>
      <parameter type-id='b72e46a5'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_coupling_set_config' mangled-name='ffx_coupling_set_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_set_config'>
      <parameter type-id='5a3d9777'/>
      <parameter type-id='a1d61951'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_coupling_add_cloth' mangled-name='ffx_coupling_add_cloth' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_add_cloth'>
      <parameter type-id='5a3d9777'/>
      <parameter type-id='4173b092'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_coupling_remove_cloth' mangled-name='ffx_coupling_remove_cloth' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_remove_cloth'>
      <parameter type-id='5a3d9777'/>
      <parameter type-id='2c9e40fb'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_coupling_step_sph' mangled-name='ffx_coupling_step_sph' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_step_sph'>
      <parameter type-id='5a3d9777'/>
      <parameter type-id='767439e9'/>
      <parameter type-id='1c4e1263'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_coupling_step_flip' mangled-name='ffx_coupling_step_flip' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_step_flip'>
      <parameter type-id='5a3d9777'/>
      <parameter type-id='f8f07833'/>
      <parameter type-id='1c4e1263'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_coupling_step_cloth' mangled-name='ffx_coupling_step_cloth' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_step_cloth'>
      <parameter type-id='5a3d9777'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_coupling_get_stats' mangled-name='ffx_coupling_get_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_get_stats'>
      <parameter type-id='50a3520c'/>
      <parameter type-id='327d13b4'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_coupling_stage_name' mangled-name='ffx_coupling_stage_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_stage_name'>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ffx_coupling_get_stage_time' mangled-name='ffx_coupling_get_stage_time' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_coupling_get_stage_time'>
      <parameter type-id='50a3520c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7408d286'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_turbulence_defaults' mangled-name='ffx_turbulence_defaults' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_defaults'>
      <parameter type-id='d5b79c53'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_turbulence_create' mangled-name='ffx_turbulence_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_create'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='49aae903'/>
      <parameter type-id='e1e2f7c9'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_turbulence_destroy' mangled-name='ffx_turbulence_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_destroy'>
      <parameter type-id='a9b96a99'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_turbulence_get_config' mangled-name='ffx_turbulence_get_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_get_config'>
      <parameter type-id='dcd844b2'/>
      <parameter type-id='d5b79c53'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_turbulence_set_config' mangled-name='ffx_turbulence_set_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_set_config'>
      <parameter type-id='a9b96a99'/>
      <parameter type-id='49aae903'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_turbulence_add_collider' mangled-name='ffx_turbulence_add_collider' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_add_collider'>
      <parameter type-id='a9b96a99'/>
      <parameter type-id='db83a01d'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_turbulence_remove_collider' mangled-name='ffx_turbulence_remove_collider' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_remove_collider'>
      <parameter type-id='a9b96a99'/>
      <parameter type-id='b486512c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_turbulence_step' mangled-name='ffx_turbulence_step' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_step'>
      <parameter type-id='a9b96a99'/>
      <parameter type-id='63e6db22'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_turbulence_get_points' mangled-name='ffx_turbulence_get_points' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_get_points'>
      <parameter type-id='dcd844b2'/>
      <parameter type-id='d7e6c8eb'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_turbulence_set_heights' mangled-name='ffx_turbulence_set_heights' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_set_heights'>
      <parameter type-id='a9b96a99'/>
      <parameter type-id='bc47ccdc'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_turbulence_get_stats' mangled-name='ffx_turbulence_get_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_get_stats'>
      <parameter type-id='dcd844b2'/>
      <parameter type-id='ab0dfa62'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_turbulence_stage_name' mangled-name='ffx_turbulence_stage_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_stage_name'>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ffx_turbulence_get_stage_time' mangled-name='ffx_turbulence_get_stage_time' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_turbulence_get_stage_time'>
      <parameter type-id='dcd844b2'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7408d286'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesher_defaults' mangled-name='ffx_mesher_defaults' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesher_defaults'>
      <parameter type-id='770b60ea'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesher_create' mangled-name='ffx_mesher_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesher_create'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='0b515118'/>
      <parameter type-id='bb6e1d1a'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesher_destroy' mangled-name='ffx_mesher_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesher_destroy'>
      <parameter type-id='d93e8694'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_mesher_get_config' mangled-name='ffx_mesher_get_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesher_get_config'>
      <parameter type-id='664defbb'/>
      <parameter type-id='770b60ea'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesher_set_config' mangled-name='ffx_mesher_set_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesher_set_config'>
      <parameter type-id='d93e8694'/>
      <parameter type-id='0b515118'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesher_add_collider' mangled-name='ffx_mesher_add_collider' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesher_add_collider'>
      <parameter type-id='d93e8694'/>
      <parameter type-id='db83a01d'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesher_remove_collider' mangled-name='ffx_mesher_remove_collider' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesher_remove_collider'>
      <parameter type-id='d93e8694'/>
      <parameter type-id='b486512c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesher_build' mangled-name='ffx_mesher_build' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesher_build'>
      <parameter type-id='d93e8694'/>
      <parameter type-id='63e6db22'/>
      <parameter type-id='dcd844b2'/>
      <parameter type-id='ac519c95'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesher_get_stats' mangled-name='ffx_mesher_get_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesher_get_stats'>
      <parameter type-id='664defbb'/>
      <parameter type-id='b21d3d55'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_mesher_stage_name' mangled-name='ffx_mesher_stage_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesher_stage_name'>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='ffx_mesher_get_stage_time' mangled-name='ffx_mesher_get_stage_time' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_mesher_get_stage_time'>
      <parameter type-id='664defbb'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7408d286'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_preview_defaults' mangled-name='ffx_preview_defaults' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_defaults'>
      <parameter type-id='c43a243c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_preview_frame_box' mangled-name='ffx_preview_frame_box' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_frame_box'>
      <parameter type-id='c43a243c'/>
      <parameter type-id='939e311a'/>
      <parameter type-id='7d393efa'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_preview_style_defaults' mangled-name='ffx_preview_style_defaults' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_style_defaults'>
      <parameter type-id='fa61e9c9'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_preview_create' mangled-name='ffx_preview_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_create'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='65f9738c'/>
      <parameter type-id='86065f90'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_preview_destroy' mangled-name='ffx_preview_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_destroy'>
      <parameter type-id='e2fe1c1a'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_preview_get_config' mangled-name='ffx_preview_get_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_get_config'>
      <parameter type-id='a472792f'/>
      <parameter type-id='c43a243c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_preview_set_config' mangled-name='ffx_preview_set_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_set_config'>
      <parameter type-id='e2fe1c1a'/>
      <parameter type-id='65f9738c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_preview_clear' mangled-name='ffx_preview_clear' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_clear'>
      <parameter type-id='e2fe1c1a'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_preview_draw_particles' mangled-name='ffx_preview_draw_particles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_draw_particles'>
      <parameter type-id='e2fe1c1a'/>
      <parameter type-id='63e6db22'/>
      <parameter type-id='0b5dcddd'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_preview_draw_mesh' mangled-name='ffx_preview_draw_mesh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_draw_mesh'>
      <parameter type-id='e2fe1c1a'/>
      <parameter type-id='e56bb72a'/>
      <parameter type-id='7d393efa'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_preview_draw_shape' mangled-name='ffx_preview_draw_shape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_draw_shape'>
      <parameter type-id='e2fe1c1a'/>
      <parameter type-id='b486512c'/>
      <parameter type-id='7d393efa'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_preview_draw_tank' mangled-name='ffx_preview_draw_tank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_draw_tank'>
      <parameter type-id='e2fe1c1a'/>
      <parameter type-id='939e311a'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_preview_get_pixels' mangled-name='ffx_preview_get_pixels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_preview_get_pixels'>
      <parameter type-id='e2fe1c1a'/>
      <parameter type-id='ae3e8ca6'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_create' mangled-name='ffx_checkpoint_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_create'>
      <parameter type-id='b9ff918b'/>
      <parameter type-id='03fd6982'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_destroy' mangled-name='ffx_checkpoint_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_destroy'>
      <parameter type-id='efad699c'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_add_particles' mangled-name='ffx_checkpoint_add_particles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_add_particles'>
      <parameter type-id='efad699c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c4e1263'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_add_emitter' mangled-name='ffx_checkpoint_add_emitter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_add_emitter'>
      <parameter type-id='efad699c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='f69ab23c'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_add_shape' mangled-name='ffx_checkpoint_add_shape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_add_shape'>
      <parameter type-id='efad699c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='db83a01d'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_add_flip' mangled-name='ffx_checkpoint_add_flip' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_add_flip'>
      <parameter type-id='efad699c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='f8f07833'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_add_sph' mangled-name='ffx_checkpoint_add_sph' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_add_sph'>
      <parameter type-id='efad699c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='767439e9'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_add_cloth' mangled-name='ffx_checkpoint_add_cloth' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_add_cloth'>
      <parameter type-id='efad699c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4173b092'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_add_coupling' mangled-name='ffx_checkpoint_add_coupling' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_add_coupling'>
      <parameter type-id='efad699c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5a3d9777'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_add_turbulence' mangled-name='ffx_checkpoint_add_turbulence' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_add_turbulence'>
      <parameter type-id='efad699c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='a9b96a99'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_add_mesher' mangled-name='ffx_checkpoint_add_mesher' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_add_mesher'>
      <parameter type-id='efad699c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='d93e8694'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_set_note' mangled-name='ffx_checkpoint_set_note' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_set_note'>
      <parameter type-id='efad699c'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_note_size' mangled-name='ffx_checkpoint_note_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_note_size'>
      <parameter type-id='07b43167'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_get_note' mangled-name='ffx_checkpoint_get_note' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_get_note'>
      <parameter type-id='07b43167'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_save' mangled-name='ffx_checkpoint_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_save'>
      <parameter type-id='07b43167'/>
      <parameter type-id='80f4b756'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_get_size' mangled-name='ffx_checkpoint_get_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_get_size'>
      <parameter type-id='07b43167'/>
      <parameter type-id='78c01427'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_save_bytes' mangled-name='ffx_checkpoint_save_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_save_bytes'>
      <parameter type-id='07b43167'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78c01427'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_restore' mangled-name='ffx_checkpoint_restore' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_restore'>
      <parameter type-id='efad699c'/>
      <parameter type-id='80f4b756'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='ffx_checkpoint_restore_bytes' mangled-name='ffx_checkpoint_restore_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ffx_checkpoint_restore_bytes'>
      <parameter type-id='efad699c'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='37c00c07'/>
    </function-decl>
    <function-decl name='type_enum_ffx_status' mangled-name='type_enum_ffx_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_enum_ffx_status'>
      <parameter type-id='2b8e1f88'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_vec3' mangled-name='type_struct_ffx_vec3' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_vec3'>
      <parameter type-id='a118de8b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_quat' mangled-name='type_struct_ffx_quat' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_quat'>
      <parameter type-id='36ddc097'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_box' mangled-name='type_struct_ffx_box' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_box'>
      <parameter type-id='bb93f5a9'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_enum_ffx_device' mangled-name='type_enum_ffx_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_enum_ffx_device'>
      <parameter type-id='ffc8eeb0'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_device_info' mangled-name='type_struct_ffx_device_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_device_info'>
      <parameter type-id='c0642813'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_enum_ffx_simd' mangled-name='type_enum_ffx_simd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_enum_ffx_simd'>
      <parameter type-id='62bceba9'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_context_config' mangled-name='type_struct_ffx_context_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_context_config'>
      <parameter type-id='be844a68'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_context_stats' mangled-name='type_struct_ffx_context_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_context_stats'>
      <parameter type-id='0bb1ad2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_triangle' mangled-name='type_struct_ffx_triangle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_triangle'>
      <parameter type-id='e414572a'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_shape_mesh_config' mangled-name='type_struct_ffx_shape_mesh_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_shape_mesh_config'>
      <parameter type-id='e599ea34'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_particles_config' mangled-name='type_struct_ffx_particles_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_particles_config'>
      <parameter type-id='fcc2fdd0'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_particles_stats' mangled-name='type_struct_ffx_particles_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_particles_stats'>
      <parameter type-id='6168e897'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_emitter_config' mangled-name='type_struct_ffx_emitter_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_emitter_config'>
      <parameter type-id='7f5f08c1'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_emitter_stats' mangled-name='type_struct_ffx_emitter_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_emitter_stats'>
      <parameter type-id='eb20b3ec'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_enum_ffx_transfer' mangled-name='type_enum_ffx_transfer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_enum_ffx_transfer'>
      <parameter type-id='c5462d5b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_enum_ffx_pressure_solver' mangled-name='type_enum_ffx_pressure_solver' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_enum_ffx_pressure_solver'>
      <parameter type-id='fd981e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_enum_ffx_drift_correction' mangled-name='type_enum_ffx_drift_correction' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_enum_ffx_drift_correction'>
      <parameter type-id='9382589a'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_flip_config' mangled-name='type_struct_ffx_flip_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_flip_config'>
      <parameter type-id='7f117460'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_flip_stats' mangled-name='type_struct_ffx_flip_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_flip_stats'>
      <parameter type-id='447ec6c7'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_enum_ffx_sph_method' mangled-name='type_enum_ffx_sph_method' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_enum_ffx_sph_method'>
      <parameter type-id='f4ec8fbf'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_sph_config' mangled-name='type_struct_ffx_sph_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_sph_config'>
      <parameter type-id='545ea4a2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_sph_stats' mangled-name='type_struct_ffx_sph_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_sph_stats'>
      <parameter type-id='c39ef351'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_enum_ffx_cloth_method' mangled-name='type_enum_ffx_cloth_method' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_enum_ffx_cloth_method'>
      <parameter type-id='74cc1e02'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_cloth_config' mangled-name='type_struct_ffx_cloth_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_cloth_config'>
      <parameter type-id='bb5f3f23'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_cloth_stats' mangled-name='type_struct_ffx_cloth_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_cloth_stats'>
      <parameter type-id='9027e626'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_enum_ffx_coupling_method' mangled-name='type_enum_ffx_coupling_method' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_enum_ffx_coupling_method'>
      <parameter type-id='f3943809'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_coupling_config' mangled-name='type_struct_ffx_coupling_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_coupling_config'>
      <parameter type-id='b72e46a4'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_coupling_stats' mangled-name='type_struct_ffx_coupling_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_coupling_stats'>
      <parameter type-id='327d13b3'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_enum_ffx_match' mangled-name='type_enum_ffx_match' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_enum_ffx_match'>
      <parameter type-id='ec3da5c1'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_turbulence_config' mangled-name='type_struct_ffx_turbulence_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_turbulence_config'>
      <parameter type-id='d5b79c52'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_turbulence_stats' mangled-name='type_struct_ffx_turbulence_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_turbulence_stats'>
      <parameter type-id='ab0dfa61'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_mesher_config' mangled-name='type_struct_ffx_mesher_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_mesher_config'>
      <parameter type-id='770b60e9'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_mesher_stats' mangled-name='type_struct_ffx_mesher_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_mesher_stats'>
      <parameter type-id='b21d3d54'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_enum_ffx_projection' mangled-name='type_enum_ffx_projection' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_enum_ffx_projection'>
      <parameter type-id='d60b8e35'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_preview_config' mangled-name='type_struct_ffx_preview_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_preview_config'>
      <parameter type-id='c43a243b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_enum_ffx_look' mangled-name='type_enum_ffx_look' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_enum_ffx_look'>
      <parameter type-id='97955d1b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_struct_ffx_preview_style' mangled-name='type_struct_ffx_preview_style' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_struct_ffx_preview_style'>
      <parameter type-id='fa61e9c8'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_status' mangled-name='type_ffx_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_status'>
      <parameter type-id='2b8e1f89'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_vec3' mangled-name='type_ffx_vec3' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_vec3'>
      <parameter type-id='a118de8c'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_quat' mangled-name='type_ffx_quat' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_quat'>
      <parameter type-id='36ddc098'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_box' mangled-name='type_ffx_box' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_box'>
      <parameter type-id='bb93f5aa'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_device' mangled-name='type_ffx_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_device'>
      <parameter type-id='ffc8eeb1'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_device_info' mangled-name='type_ffx_device_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_device_info'>
      <parameter type-id='c0642814'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_simd' mangled-name='type_ffx_simd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_simd'>
      <parameter type-id='62bcebaa'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_context_config' mangled-name='type_ffx_context_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_context_config'>
      <parameter type-id='be844a69'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_context_stats' mangled-name='type_ffx_context_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_context_stats'>
      <parameter type-id='0bb1ad30'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_triangle' mangled-name='type_ffx_triangle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_triangle'>
      <parameter type-id='e414572b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_shape_mesh_config' mangled-name='type_ffx_shape_mesh_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_shape_mesh_config'>
      <parameter type-id='e599ea35'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_particles_config' mangled-name='type_ffx_particles_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_particles_config'>
      <parameter type-id='fcc2fdd1'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_particles_stats' mangled-name='type_ffx_particles_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_particles_stats'>
      <parameter type-id='6168e898'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_emitter_config' mangled-name='type_ffx_emitter_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_emitter_config'>
      <parameter type-id='7f5f08c2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_emitter_stats' mangled-name='type_ffx_emitter_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_emitter_stats'>
      <parameter type-id='eb20b3ed'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_transfer' mangled-name='type_ffx_transfer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_transfer'>
      <parameter type-id='c5462d5c'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_pressure_solver' mangled-name='type_ffx_pressure_solver' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_pressure_solver'>
      <parameter type-id='fd981e30'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_drift_correction' mangled-name='type_ffx_drift_correction' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_drift_correction'>
      <parameter type-id='9382589b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_flip_config' mangled-name='type_ffx_flip_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_flip_config'>
      <parameter type-id='7f117461'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_flip_stats' mangled-name='type_ffx_flip_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_flip_stats'>
      <parameter type-id='447ec6c8'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_sph_method' mangled-name='type_ffx_sph_method' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_sph_method'>
      <parameter type-id='f4ec8fc0'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_sph_config' mangled-name='type_ffx_sph_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_sph_config'>
      <parameter type-id='545ea4a3'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_sph_stats' mangled-name='type_ffx_sph_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_sph_stats'>
      <parameter type-id='c39ef352'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_cloth_method' mangled-name='type_ffx_cloth_method' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_cloth_method'>
      <parameter type-id='74cc1e03'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_cloth_config' mangled-name='type_ffx_cloth_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_cloth_config'>
      <parameter type-id='bb5f3f24'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_cloth_stats' mangled-name='type_ffx_cloth_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_cloth_stats'>
      <parameter type-id='9027e627'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_coupling_method' mangled-name='type_ffx_coupling_method' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_coupling_method'>
      <parameter type-id='f394380a'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_coupling_config' mangled-name='type_ffx_coupling_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_coupling_config'>
      <parameter type-id='b72e46a5'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_coupling_stats' mangled-name='type_ffx_coupling_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_coupling_stats'>
      <parameter type-id='327d13b4'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_match' mangled-name='type_ffx_match' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_match'>
      <parameter type-id='ec3da5c2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_turbulence_config' mangled-name='type_ffx_turbulence_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_turbulence_config'>
      <parameter type-id='d5b79c53'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_turbulence_stats' mangled-name='type_ffx_turbulence_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_turbulence_stats'>
      <parameter type-id='ab0dfa62'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_mesher_config' mangled-name='type_ffx_mesher_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_mesher_config'>
      <parameter type-id='770b60ea'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_mesher_stats' mangled-name='type_ffx_mesher_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_mesher_stats'>
      <parameter type-id='b21d3d55'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_projection' mangled-name='type_ffx_projection' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_projection'>
      <parameter type-id='d60b8e36'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_preview_config' mangled-name='type_ffx_preview_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_preview_config'>
      <parameter type-id='c43a243c'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_look' mangled-name='type_ffx_look' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_look'>
      <parameter type-id='97955d1c'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='type_ffx_preview_style' mangled-name='type_ffx_preview_style' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='type_ffx_preview_style'>
      <parameter type-id='fa61e9c9'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='662663be'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='3ff5601b'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c039af2e'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='65c9a2a8'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='3b757b4a'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='eaa32e2f'/>
    </function-type>
    <function-type size-in-bits='64' id='fef43c7d'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f0fe01a1'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='eaa32e2f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
