/* Splash-2-style lu: dense LU factorisation by blocks, each of which is contiguous in memory. */
#include "workloads/splash/maths.h"
#include "workloads/splash/program.h"

/* The working set that matters is a block, however large the matrix, and the work grows as n^3. */
#define CACHE_QUARTERS 4
#define SIDE 16

struct block {
    double at[SIDE][SIDE];
};

static size_t blocks, order;
static struct block *matrix;
/* For the check: a vector x, and its products with A and U. */
static double *x, *ax, *ux;

static struct block *block(size_t row, size_t column) {
    return &matrix[row * blocks + column];
}

static double *element(size_t row, size_t column) {
    return &block(row / SIDE, column / SIDE)->at[row % SIDE][column % SIDE];
}

static void reset(void) {
    uint32_t state = TP_SPLASH_SEED;
    for (struct block *each = matrix; each < matrix + blocks * blocks; each++)
        for (size_t row = 0; row < SIDE; row++)
            for (size_t column = 0; column < SIDE; column++)
                each->at[row][column] = tp_next_signed(&state);
    /* A dominant diagonal needs no pivoting. */
    for (size_t i = 0; i < order; i++)
        *element(i, i) += order + 1;
}

/* The product of part of a row with the same part of a vector. */
static double dot(size_t row, size_t from, size_t to, const double *vector) {
    double sum = 0;
    for (size_t column = from; column < to; column++)
        sum += *element(row, column) * vector[column];
    return sum;
}

static void setup(size_t cache_bytes) {
    blocks = tp_whole_sqrt(cache_bytes / 4 * CACHE_QUARTERS / sizeof *matrix);
    order = blocks * SIDE;
    matrix = (struct block *)tp_memory(blocks * blocks * sizeof *matrix, TP_CONTIGUOUS);
    x = (double *)tp_memory(3 * order * sizeof *x, TP_CONTIGUOUS);
    ax = x + order;
    ux = ax + order;
    uint32_t state = ~TP_SPLASH_SEED;
    for (size_t i = 0; i < order; i++)
        x[i] = 1 + tp_next_unit(&state);
    reset();
    for (size_t i = 0; i < order; i++)
        ax[i] = dot(i, 0, order, x);
}

/* Divides by the diagonal block's U. Given that block itself, this factors it. */
static void eliminate(struct block *target, const struct block *diagonal) {
    for (size_t pivot = 0; pivot < SIDE; pivot++) {
        double inverse = 1 / diagonal->at[pivot][pivot];
        for (size_t row = target == diagonal ? pivot + 1 : 0; row < SIDE; row++) {
            double factor = target->at[row][pivot] *= inverse;
            for (size_t column = pivot + 1; column < SIDE; column++)
                target->at[row][column] -= factor * diagonal->at[pivot][column];
        }
    }
}

/* Divides by the diagonal block's L. */
static void substitute(struct block *target, const struct block *diagonal) {
    for (size_t pivot = 0; pivot < SIDE; pivot++)
        for (size_t row = pivot + 1; row < SIDE; row++) {
            double factor = diagonal->at[row][pivot];
            for (size_t column = 0; column < SIDE; column++)
                target->at[row][column] -= factor * target->at[pivot][column];
        }
}

/* Four columns at a time, so that the sums stay in registers and do not wait for each other. */
static void subtract_product(struct block *target, const struct block *left,
                             const struct block *above) {
    for (size_t row = 0; row < SIDE; row++)
        for (size_t column = 0; column < SIDE; column += 4) {
            double *out = &target->at[row][column];
            double a = out[0], b = out[1], c = out[2], d = out[3];
            for (size_t k = 0; k < SIDE; k++) {
                const double factor = left->at[row][k], *in = &above->at[k][column];
                a -= factor * in[0];
                b -= factor * in[1];
                c -= factor * in[2];
                d -= factor * in[3];
            }
            out[0] = a;
            out[1] = b;
            out[2] = c;
            out[3] = d;
        }
}

static void run(void) {
    for (size_t k = 0; k < blocks; k++) {
        eliminate(block(k, k), block(k, k));
        for (size_t i = k + 1; i < blocks; i++) {
            eliminate(block(i, k), block(k, k));
            substitute(block(k, i), block(k, k));
        }
        for (size_t row = k + 1; row < blocks; row++)
            for (size_t column = k + 1; column < blocks; column++)
                subtract_product(block(row, column), block(row, k), block(k, column));
    }
}

/* No element of x is near zero, so every element of L and U has a part in L(Ux). */
static bool check(void) {
    for (size_t i = 0; i < order; i++) {
        ux[i] = dot(i, i, order, x);
        if (!(tp_abs(ux[i] + dot(i, 0, i, ux) - ax[i]) <= 1e-11 * order))
            return false;
    }
    return true;
}

const struct tp_program tp_program_lu = {
    .setup = setup, .reset = reset, .run = run, .check = check, .cache_quarters = CACHE_QUARTERS};
