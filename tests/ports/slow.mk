# What `make test-aarch64` leaves out without FULL=1. The rest runs every module and NEON kernel.

# The random calls and the failed allocations, unless ONLY asks for them.
SLOW_PROGRAMS := $(if $(ONLY),,properties/test_properties interface/test_shortage)

test-emulated: export FFX_TEST_SKIP := \
    a_bad_start_does_not_explode \
    a_bag_is_crushed_by_100_times_its_weight_without_crossing \
    a_body_lifted_out_of_a_pool_lifts_water_and_loses_none \
    a_bridge_pulls_with_its_tension \
    a_channel_has_poiseuilles_profile_and_wall_shear \
    a_cloud_across_strips_and_the_origin \
    a_cube_becomes_the_drop_of_rayleigh_and_laplace \
    a_curved_drop_gets_waves_as_the_settings_say \
    a_dam_break_gains_no_energy_and_keeps_its_volume \
    a_dam_break_under_a_tap_tears_no_holes \
    a_loose_sheet_neither_stirs_a_pool_nor_is_flung_from_it \
    a_lopsided_drop_neither_drifts_nor_turns \
    a_pool_bears_a_sheet_with_water_on_top \
    a_pool_rests_on_a_skew_slope_round_a_rock \
    a_pool_rests_on_a_slope \
    a_puddle_stops_at_its_capillary_depth \
    a_resting_pool_has_hydrostatic_pressure \
    a_sheet_holds_up_what_a_tap_pours_on_it \
    a_slanted_shell_keeps_two_levels_apart \
    a_spinning_blob_keeps_its_momentum_and_its_size \
    a_splash_gets_waves \
    a_splash_keeps_its_volume_and_its_bits \
    a_still_pool_stays_flat \
    a_tap_that_stops_and_starts_fills_the_tank_by_area_times_speed \
    a_thin_cup_carried_at_five_metres_a_second_loses_nothing \
    a_thin_cup_holds_water_at_rest_and_carries_its_weight \
    any_thread_count_gives_the_same_bits \
    crowded_cells_with_a_short_radius_lose_nothing \
    draining_through_a_plate_keeps_the_volume \
    each_of_two_sheets_carries_its_own_water \
    folds_pass_neither_through_a_sphere_nor_each_other \
    gives_the_same_bits_at_any_thread_count \
    hostile_content_under_a_right_checksum_is_refused_or_harmless \
    hung_by_one_corner_in_air_it_comes_to_rest \
    liquid_does_not_feel_liquid_through_a_sheet \
    liquid_rests_against_a_wall_without_a_gap_and_does_not_climb \
    liquid_that_cannot_escape_does_not_explode \
    new_liquid_is_checked_and_enters_gently \
    noise_does_not_grow_at_the_least_damping \
    nothing_crosses_a_box_that_is_thrown_and_spun \
    points_cover_a_ball_evenly_and_settle \
    random_clouds_give_manifolds \
    removing_liquid_between_steps_is_harmless \
    rows_follow_each_other_and_few_go_unused \
    running_out_of_memory_leaks_nothing \
    the_bits_do_not_depend_on_the_threads \
    the_reference_scene_collapses_without_gaining_energy \
    thick_liquid_takes_no_more_substeps_than_water \
    threads_do_not_change_the_bits \
    threads_do_not_change_the_bits_of_a_floating_body \
    water_on_a_sheet_buoys_a_ball_just_above_it \
    water_that_lands_on_a_sheet_keeps_its_volume \
    winding_does_not_matter
