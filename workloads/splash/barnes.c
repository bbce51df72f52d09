/*
 * Splash-2-style barnes: a Barnes-Hut octree over a Plummer sphere, and one leapfrog step of a
 * block time-step scheme. Every body drifts and enters the tree, and one in PERIOD is kicked.
 */
#include "workloads/splash/program.h"
#include "workloads/splash/vector.h"

/* The working set that matters is the part of the tree that one body sees, which grows as log n. */
#define CACHE_QUARTERS 8
/* With room for the deepest tree, and for the first state of the bodies. */
#define MEMORY_QUARTERS 15
#define PERIOD 16
#define DRIFT_TIME (1.0 / 512)
#define KICK_TIME (PERIOD * DRIFT_TIME)
#define OPENING_ANGLE 0.7
#define SOFTENING 0.05
/* The model is cut off well inside this, the side of the root cell. */
#define SPACE 64.0
#define DIRECT_SUMS 8
/* A child is a body's index with this bit, a cell's index, or 0 for none: the root is no child. */
#define BODY 0x80000000u

struct motion {
    struct tp_vector position, velocity;
};

struct body {
    struct tp_vector position, velocity, acceleration;
};

struct cell {
    struct tp_vector centre_of_mass;
    /* In bodies, which all weigh the same. */
    double mass;
    uint32_t children[8];
};

static const struct tp_vector zero;
static size_t count, cells_used;
static struct body *bodies;
static struct cell *cells;
static struct motion *start;

static struct tp_vector any_direction(uint32_t *state, double length) {
    struct tp_vector v;
    do
        for (unsigned axis = 0; axis < 3; axis++)
            v.at[axis] = tp_next_signed(state);
    while (tp_square(v) > 1);
    return tp_with_length(v, length);
}

/* By the method of Aarseth, Henon and Wielen, with unit mass, scale length and G. */
static struct motion plummer(uint32_t *state) {
    /* The cube root of the mass within the radius. */
    double root, share, rest;
    do
        root = 0.998 * tp_next_unit(state);
    while (tp_next_unit(state) > root * root);
    /* The speed, as a share of the speed of escape. */
    do {
        share = tp_next_unit(state);
        rest = 1 - share * share;
    } while (0.1 * tp_next_unit(state) > share * share * rest * rest * rest * tp_sqrt(rest));
    double depth = tp_sqrt(1 - root * root);
    struct tp_vector position = any_direction(state, root / depth);
    return (struct motion){position, any_direction(state, share * tp_sqrt(2 * depth))};
}

static void setup(size_t cache_bytes) {
    /* The tree takes about one cell for two bodies, and has room for twice that. */
    count = cache_bytes / 4 * CACHE_QUARTERS / (sizeof *bodies + sizeof *cells / 2);
    bodies = (struct body *)tp_memory(count * sizeof *bodies, TP_CONTIGUOUS);
    cells = (struct cell *)tp_memory(count * sizeof *cells, TP_CONTIGUOUS);
    start = (struct motion *)tp_memory(count * sizeof *start, TP_CONTIGUOUS);
    uint32_t state = TP_SPLASH_SEED;
    for (size_t i = 0; i < count; i++)
        start[i] = plummer(&state);
}

static void reset(void) {
    for (size_t i = 0; i < count; i++)
        bodies[i] = (struct body){start[i].position, start[i].velocity, zero};
}

static uint32_t new_cell(void) {
    cells[cells_used] = (struct cell){0};
    return cells_used++;
}

/* Where a body belongs in a cell whose children each span 2^shift of the 2^30 steps of SPACE. */
static uint32_t *slot(uint32_t cell, uint32_t body, unsigned shift) {
    unsigned octant = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t steps = (bodies[body].position.at[axis] + SPACE / 2) * (0x1p30 / SPACE);
        octant |= (steps >> shift & 1) << axis;
    }
    return &cells[cell].children[octant];
}

static bool insert(uint32_t body) {
    for (uint32_t cell = 0, shift = 29; shift > 0 && cells_used < count; shift--) {
        uint32_t *child = slot(cell, body, shift), resident = *child;
        if (!resident) {
            *child = BODY | body;
            return true;
        }
        if (resident & BODY) {
            *child = new_cell();
            *slot(*child, resident & ~BODY, shift - 1) = resident;
        }
        cell = *child;
    }
    return false;
}

static void weigh(struct cell *cell) {
    struct tp_vector moment = zero;
    for (unsigned octant = 0; octant < 8; octant++) {
        uint32_t child = cell->children[octant];
        if (child & BODY) {
            moment = tp_plus_scaled(moment, bodies[child & ~BODY].position, 1);
            cell->mass += 1;
        } else if (child) {
            weigh(&cells[child]);
            moment = tp_plus_scaled(moment, cells[child].centre_of_mass, cells[child].mass);
            cell->mass += cells[child].mass;
        }
    }
    cell->centre_of_mass = tp_scaled(moment, 1 / cell->mass);
}

/* A body's pull on itself is zero, because of the softening. */
static inline void attract(struct tp_vector *sum, struct tp_vector offset, double mass) {
    double square = tp_square(offset) + SOFTENING * SOFTENING;
    *sum = tp_plus_scaled(*sum, offset, mass / (square * tp_sqrt(square)));
}

/* Children that are nearer than the root of `near_square` are opened. */
static void add_pull(struct body *body, const struct cell *cell, double near_square) {
    for (unsigned octant = 0; octant < 8; octant++) {
        uint32_t child = cell->children[octant];
        if (child & BODY) {
            struct tp_vector offset = tp_minus(bodies[child & ~BODY].position, body->position);
            attract(&body->acceleration, offset, 1);
        } else if (child) {
            struct tp_vector offset = tp_minus(cells[child].centre_of_mass, body->position);
            if (tp_square(offset) < near_square)
                add_pull(body, &cells[child], near_square / 4);
            else
                attract(&body->acceleration, offset, cells[child].mass);
        }
    }
}

/* In the tree's order, so that each body sees much the same cells as the last. */
static void kick(const struct cell *cell) {
    const double near = SPACE / 2 / OPENING_ANGLE;
    for (unsigned octant = 0; octant < 8; octant++) {
        uint32_t child = cell->children[octant];
        if (child & BODY && (child & ~BODY) % PERIOD == 0) {
            struct body *body = &bodies[child & ~BODY];
            add_pull(body, cells, near * near);
            body->acceleration = tp_scaled(body->acceleration, 1.0 / count);
            body->velocity = tp_plus_scaled(body->velocity, body->acceleration, KICK_TIME);
        } else if (child && !(child & BODY)) {
            kick(&cells[child]);
        }
    }
}

static void run(void) {
    cells_used = 0;
    new_cell();
    for (size_t i = 0; i < count; i++) {
        bodies[i].position = tp_plus_scaled(bodies[i].position, bodies[i].velocity, DRIFT_TIME);
        /* Without a whole tree nothing is kicked, and the check fails. */
        if (!insert(i))
            return;
    }
    weigh(cells);
    kick(cells);
}

static bool moved_by(struct tp_vector from, struct tp_vector to, struct tp_vector rate,
                     double time) {
    return tp_square(tp_minus(tp_plus_scaled(from, rate, time), to)) <= 1e-24;
}

static bool check(void) {
    for (size_t i = 0; i < count; i++) {
        const struct body *body = &bodies[i];
        if ((tp_square(body->acceleration) > 0) != (i % PERIOD == 0) ||
            !moved_by(start[i].position, body->position, start[i].velocity, DRIFT_TIME) ||
            !moved_by(start[i].velocity, body->velocity, body->acceleration, KICK_TIME))
            return false;
    }
    /* The bodies are in no order, so the first are a fair sample. */
    double error_square = 0, exact_square = 0;
    for (size_t i = 0; i < DIRECT_SUMS * PERIOD && i < count; i += PERIOD) {
        struct tp_vector exact = zero;
        for (size_t other = 0; other < count; other++)
            attract(&exact, tp_minus(bodies[other].position, bodies[i].position), 1.0 / count);
        error_square += tp_square(tp_minus(bodies[i].acceleration, exact));
        exact_square += tp_square(exact);
    }
    /* Cells taken as point masses, at this opening angle, are good to about 1%. */
    return error_square <= 0.03 * 0.03 * exact_square;
}

const struct tp_program tp_program_barnes = {
    .setup = setup, .reset = reset, .run = run, .check = check, .cache_quarters = MEMORY_QUARTERS};
