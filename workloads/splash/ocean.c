/*
 * Splash-2-style ocean: wind-driven flow in a square basin, by the barotropic vorticity equation.
 * Each step solves for the stream function by multigrid, then advances the vorticity. Lengths are
 * in grid spacings, and both fields are zero on the shore.
 */
#include "workloads/splash/maths.h"
#include "workloads/splash/program.h"

/* A few rows are the first working set. Every phase sweeps the second, which is whole grids. */
#define CACHE_QUARTERS 12
/* Four fine grids, and two pyramids of coarse ones that are each a third as large. */
#define POINT_BYTES (14 * sizeof(double) / 3)
#define STEPS 2
#define V_CYCLES 4
#define COARSEST_SWEEPS 24
#define MAX_LEVELS 16
/* The share of its Laplacian that friction adds to the vorticity in a step. */
#define FRICTION 0.05

/* A Poisson problem: the Laplacian of `field` should be `source`. */
struct level {
    size_t side;
    double *field, *source;
};

static struct level levels[MAX_LEVELS], *coarsest;
static size_t side;
static double *stream, *vorticity, *previous, *wind, time_step;

static double *grids(size_t points) {
    return (double *)tp_memory(points * sizeof(double), TP_CONTIGUOUS);
}

static void setup(size_t cache_bytes) {
    size_t spans = tp_whole_sqrt(cache_bytes / 4 * CACHE_QUARTERS / POINT_BYTES) - 1;
    size_t depth = 0, coarse_points = 0;
    for (; spans >= 8; spans /= 2)
        depth++;
    coarsest = &levels[depth];
    for (size_t i = 0; i <= depth; i++) {
        levels[i].side = (spans << (depth - i)) + 1;
        coarse_points += i ? 2 * levels[i].side * levels[i].side : 0;
    }
    side = levels[0].side;
    stream = levels[0].field = grids(side * side);
    vorticity = grids(side * side);
    previous = grids(2 * side * side + coarse_points);
    wind = previous + side * side;
    double *unused = wind + side * side;
    for (struct level *level = levels + 1; level <= coarsest; level++) {
        level->field = unused;
        level->source = level->field + level->side * level->side;
        unused = level->source + level->side * level->side;
    }
    /* Speeds grow with the basin, and no water may cross a whole spacing in one step. */
    time_step = 1.0 / side;
    for (size_t row = 1; row < side - 1; row++) {
        double curl = 0.01 * tp_turn((double)row / (side - 1)).im;
        for (size_t column = 1; column < side - 1; column++)
            wind[row * side + column] = curl;
    }
}

static void clear(const struct level *level) {
    for (size_t i = 0; i < level->side * level->side; i++)
        level->field[i] = 0;
}

/* Two gyres that turn with the wind, and eddies at random. */
static void reset(void) {
    uint32_t state = TP_SPLASH_SEED;
    clear(levels);
    for (size_t row = 1; row < side - 1; row++)
        for (size_t i = row * side + 1; i < (row + 1) * side - 1; i++)
            vorticity[i] = 50 * wind[i] + 0.5 * tp_next_signed(&state);
}

static inline double laplacian(const double *at, size_t pitch) {
    return at[-1] + at[1] + *(at - pitch) + at[pitch] - 4 * *at;
}

static inline double residual(const struct level *level, size_t i) {
    return level->source[i] - laplacian(level->field + i, level->side);
}

/* Gauss-Seidel: the red points, whose row and column have an even sum, and then the black. */
static void relax(const struct level *level, unsigned sweeps) {
    size_t n = level->side;
    double *u = level->field;
    for (unsigned colour = 0; colour < 2 * sweeps; colour++)
        for (size_t row = 1; row < n - 1; row++)
            for (size_t i = row * n + 2 - ((row + colour) & 1); i < (row + 1) * n - 1; i += 2)
                u[i] = 0.25 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - level->source[i]);
}

/* Full weighting, less the black points, where a sweep leaves no residual. */
static void restrict_residual(const struct level *fine, const struct level *coarse) {
    size_t n = fine->side;
    for (size_t row = 1; row < coarse->side - 1; row++) {
        size_t i = 2 * row * n;
        double west = residual(fine, i - n + 1) + residual(fine, i + n + 1);
        for (size_t column = 1; column < coarse->side - 1; column++) {
            i += 2;
            double east = residual(fine, i - n + 1) + residual(fine, i + n + 1);
            coarse->source[row * coarse->side + column] = residual(fine, i) + 0.25 * (west + east);
            west = east;
        }
    }
}

/* Bilinear, less the red points, which the next sweep overwrites. */
static void add_correction(const struct level *fine, const struct level *coarse) {
    for (size_t row = 0; row < coarse->side - 1; row++) {
        const double *from = coarse->field + row * coarse->side;
        double *to = fine->field + 2 * row * fine->side;
        for (size_t column = 0; column < coarse->side - 1; column++, from++, to += 2) {
            to[1] += 0.5 * (*from + from[1]);
            to[fine->side] += 0.5 * (*from + from[coarse->side]);
        }
    }
}

static void v_cycle(const struct level *level) {
    if (level == coarsest) {
        relax(level, COARSEST_SWEEPS);
        return;
    }
    relax(level, 2);
    restrict_residual(level, level + 1);
    clear(level + 1);
    v_cycle(level + 1);
    add_correction(level, level + 1);
    relax(level, 1);
}

/* Arakawa's Jacobian, which moves vorticity about and conserves energy and enstrophy. */
static double jacobian(const double *p, const double *q) {
    const double *pn = p + side, *ps = p - side, *qn = q + side, *qs = q - side;
    double plain = (p[1] - p[-1]) * (*qn - *qs) - (*pn - *ps) * (q[1] - q[-1]);
    double by_p = p[1] * (qn[1] - qs[1]) - p[-1] * (qn[-1] - qs[-1]) - *pn * (qn[1] - qn[-1]) +
                  *ps * (qs[1] - qs[-1]);
    double by_q = *qn * (pn[1] - pn[-1]) - *qs * (ps[1] - ps[-1]) - q[1] * (pn[1] - ps[1]) +
                  q[-1] * (pn[-1] - ps[-1]);
    return (plain + by_p + by_q) * (1.0 / 12);
}

static void advance(void) {
    double *next = previous, dt = time_step, beta = 1.0 / side;
    previous = vorticity;
    vorticity = next;
    for (size_t row = 1; row < side - 1; row++)
        for (size_t i = row * side + 1; i < (row + 1) * side - 1; i++) {
            double northward = 0.5 * (stream[i + 1] - stream[i - 1]);
            next[i] = previous[i] + wind[i] + FRICTION * laplacian(previous + i, side) -
                      dt * (jacobian(stream + i, previous + i) + beta * northward);
        }
}

static void run(void) {
    for (unsigned step = 0; step < STEPS; step++) {
        levels[0].source = vorticity;
        for (unsigned cycle = 0; cycle < V_CYCLES; cycle++)
            v_cycle(levels);
        advance();
    }
}

static bool shore_is_zero(const double *grid) {
    for (size_t i = 0, last = side - 1; i < side; i++)
        if (grid[i] != 0 || grid[last * side + i] != 0 || grid[i * side] != 0 ||
            grid[i * side + last] != 0)
            return false;
    return true;
}

/* The last solve left little residual, and the advection after it kept both of its invariants. */
static bool check(void) {
    double energy = 0, energy_scale = 0, enstrophy = 0, enstrophy_scale = 0;
    double half_beta_dt = 0.5 * time_step / side;
    for (size_t row = 1; row < side - 1; row++)
        for (size_t i = row * side + 1; i < (row + 1) * side - 1; i++) {
            if (!(tp_abs(laplacian(stream + i, side) - previous[i]) <= 1e-5))
                return false;
            double advected = vorticity[i] - previous[i] - wind[i] -
                              FRICTION * laplacian(previous + i, side) +
                              half_beta_dt * (stream[i + 1] - stream[i - 1]);
            energy += advected * stream[i];
            energy_scale += tp_abs(advected * stream[i]);
            enstrophy += advected * previous[i];
            enstrophy_scale += tp_abs(advected * previous[i]);
        }
    return tp_abs(energy) < 1e-11 * energy_scale && tp_abs(enstrophy) < 1e-11 * enstrophy_scale &&
           shore_is_zero(stream) && shore_is_zero(vorticity);
}

const struct tp_program tp_program_ocean = {
    .setup = setup, .reset = reset, .run = run, .check = check, .cache_quarters = CACHE_QUARTERS};
