/* The force of the air on one triangle, as macros that serve floats and wide floats alike.
 *
 * For the flow u relative to the triangle it is rho A |u| (C_n u_n + C_t u_t) / 2. The normal part
 * is both drag and lift. `span` is the cross product of two of its sides, in either order. */
#ifndef FFX_CLOTH_AIR_LAW_H
#define FFX_CLOTH_AIR_LAW_H

/* Force over speed, in kg/s, for either coefficient. Cap it at the triangle's mass over the time
 * for which the force is held, so that fabric never overtakes the air. */
#define FFX_AIR_GRIP(air_density, span_length, speed, coefficient)                                 \
    (0.25f * (air_density) * (coefficient) * ((span_length) * (speed)))

/* The force is the tangential grip times the flow, plus this times the span. */
#define FFX_AIR_ACROSS(normal_grip, tangential_grip, flow_dot_span, span_squared)                  \
    (((normal_grip) - (tangential_grip)) * ((flow_dot_span) / ((span_squared) + 1e-36f)))

#endif
