/* Points and directions in space, for the Splash-2-style barnes and raytrace. */
#ifndef TP_SPLASH_VECTOR_H
#define TP_SPLASH_VECTOR_H

#include "workloads/splash/maths.h"

struct tp_vector {
    double at[3];
};

static inline struct tp_vector tp_minus(struct tp_vector a, struct tp_vector b) {
    return (struct tp_vector){{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

static inline struct tp_vector tp_scaled(struct tp_vector a, double by) {
    return (struct tp_vector){{a.at[0] * by, a.at[1] * by, a.at[2] * by}};
}

static inline struct tp_vector tp_plus_scaled(struct tp_vector a, struct tp_vector b, double by) {
    return (struct tp_vector){
        {a.at[0] + b.at[0] * by, a.at[1] + b.at[1] * by, a.at[2] + b.at[2] * by}};
}

static inline double tp_dot(struct tp_vector a, struct tp_vector b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline double tp_square(struct tp_vector a) {
    return tp_dot(a, a);
}

static inline struct tp_vector tp_with_length(struct tp_vector a, double length) {
    return tp_scaled(a, length / tp_sqrt(tp_square(a)));
}

#endif
