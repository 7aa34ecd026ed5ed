# What QUICK=1 leaves out. The LONG tests still run on the fast path of the CPU.

# Long runs, whose code the shorter tests of the same programs reach too.
LONG := \
    hung_by_one_corner_in_air_it_comes_to_rest \
    folds_pass_neither_through_a_sphere_nor_each_other \
    a_sheet_holds_up_what_a_tap_pours_on_it \
    water_that_lands_on_a_sheet_keeps_its_volume \
    water_on_a_sheet_buoys_a_ball_just_above_it \
    draining_through_a_plate_keeps_the_volume \
    a_pool_rests_on_a_slope \
    a_pool_rests_on_a_skew_slope_round_a_rock \
    a_body_lifted_out_of_a_pool_lifts_water_and_loses_none \
    a_tap_that_stops_and_starts_fills_the_tank_by_area_times_speed \
    a_dam_break_gains_no_energy_and_keeps_its_volume \
    a_thin_cup_carried_at_five_metres_a_second_loses_nothing \
    a_thin_cup_holds_water_at_rest_and_carries_its_weight \
    a_cloud_across_strips_and_the_origin \
    a_resting_pool_has_hydrostatic_pressure \
    liquid_rests_against_a_wall_without_a_gap_and_does_not_climb \
    a_bridge_pulls_with_its_tension \
    a_spinning_blob_keeps_its_momentum_and_its_size \
    the_reference_scene_collapses_without_gaining_energy \
    a_slanted_shell_keeps_two_levels_apart \
    filling_over_liquid_gives_no_burst \
    a_pool_bears_a_sheet_with_water_on_top \
    a_channel_has_poiseuilles_profile_and_wall_shear \
    a_cube_becomes_the_drop_of_rayleigh_and_laplace \
    drawn_cloth_keeps_the_laws_and_comes_to_rest \
    bends_as_peirces_cantilever_on_any_mesh \
    a_curved_sleeve_lies_flat \
    a_cape_that_jumps_goes_on_like_one_that_stays \
    four_corners_carry_thirty_kilograms \
    bending_does_not_depend_on_the_mesh \
    stiffness_under_a_heavy_load_does_not_depend_on_the_step \
    a_hanging_strip_takes_the_catenary \
    carried_water_keeps_its_volume \
    tipped_water_keeps_its_volume \
    poured_water_keeps_its_volume \
    water_slides_freely_down_any_slope \
    a_round_tank_keeps_rigid_rotation \
    swirling_water_keeps_its_depth_and_gains_no_energy \
    a_dam_break_keeps_its_energy_at_any_frame_rate \
    a_tank_drains_in_torricellis_time \
    a_finer_spacing_drains_more_truly \
    a_wall_takes_the_impulse_that_short_substeps_give \
    a_ball_a_tenth_heavier_than_water_sinks_against_its_drag \
    a_standing_wave_keeps_its_height_and_period \
    sph_keeps_depth_and_weight_in_drawn_scenes \
    a_pool_rests_round_a_rock_that_nearly_fills_it \
    a_splash_gets_waves \
    a_still_pool_stays_flat \
    rarer_couplings_survive \
    the_memory_limit_is_survived_too

test-sanitize: export FFX_TEST_SKIP := $(LONG) threads_do_not_change_the_bits
%.baseline: export FFX_TEST_SKIP ?= $(LONG)

# Each takes minutes on a processor.
test-opencl: export FFX_TEST_SKIP := folds_pass_neither_through_a_sphere_nor_each_other \
    drawn_cloth_keeps_the_laws_and_comes_to_rest
test-oclgrind: export FFX_TEST_SKIP := pleats_become_zones
