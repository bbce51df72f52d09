/* Splash-2-style fft: Bailey's six-step complex FFT, on a matrix of about root n by root n. */
#include "workloads/splash/maths.h"
#include "workloads/splash/program.h"

/* One row is the first working set. The transposes sweep the second, which is all of the data. */
#define CACHE_QUARTERS 12
/* Each transforms the output of the last. A fourth would give back the input, times n squared. */
#define TRANSFORMS 3
#define TILE 8
#define SPOT_SUMS 4

static size_t rows, columns, points;
static struct tp_complex *buffers[2], *data, *spare, *twiddles, *roots;

static void setup(size_t cache_bytes) {
    size_t most_points = cache_bytes / 4 * CACHE_QUARTERS / (3 * sizeof *data);
    rows = columns = TILE;
    while (2 * rows * columns <= most_points)
        *(rows == columns ? &columns : &rows) *= 2;
    points = rows * columns;
    for (unsigned i = 0; i < 2; i++)
        buffers[i] = (struct tp_complex *)tp_memory(points * sizeof *data, TP_CONTIGUOUS);
    twiddles = (struct tp_complex *)tp_memory((points + columns) * sizeof *data, TP_CONTIGUOUS);
    roots = twiddles + points;
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < rows; row++)
            twiddles[column * rows + row] = tp_turn(-(double)(column * row) / points);
    /* The butterflies that span `half` points find their roots together, from roots[half] on. */
    for (size_t half = 1; half < columns; half *= 2)
        for (size_t i = 0; i < half; i++)
            roots[half + i] = tp_turn(-0.5 * i / half);
}

static struct tp_complex next_input(uint32_t *state) {
    double re = tp_next_signed(state);
    return (struct tp_complex){re, tp_next_signed(state)};
}

static double power(struct tp_complex z) {
    return z.re * z.re + z.im * z.im;
}

static void reset(void) {
    uint32_t state = TP_SPLASH_SEED;
    spare = buffers[0];
    data = buffers[1];
    for (size_t i = 0; i < points; i++)
        data[i] = next_input(&state);
}

/* By tiles, so that each cache line is used whole before it is evicted. */
static void transpose(size_t height, size_t width) {
    struct tp_complex *from = data, *to = spare;
    for (size_t top = 0; top < height; top += TILE)
        for (size_t left = 0; left < width; left += TILE)
            for (size_t row = top; row < top + TILE; row++)
                for (size_t column = left; column < left + TILE; column++)
                    to[column * height + row] = from[row * width + column];
    data = to;
    spare = from;
}

static void reverse_bits(struct tp_complex *row, size_t length) {
    for (size_t i = 1, reversed = 0; i < length; i++) {
        size_t bit = length / 2;
        for (; reversed & bit; bit /= 2)
            reversed ^= bit;
        reversed |= bit;
        if (i < reversed) {
            struct tp_complex held = row[i];
            row[i] = row[reversed];
            row[reversed] = held;
        }
    }
}

static void transform_row(struct tp_complex *row, size_t length) {
    reverse_bits(row, length);
    for (size_t half = 1; half < length; half *= 2)
        for (struct tp_complex *low = row; low < row + length; low += 2 * half)
            for (size_t i = 0; i < half; i++) {
                struct tp_complex even = low[i], odd = tp_times(low[half + i], roots[half + i]);
                low[i] = (struct tp_complex){even.re + odd.re, even.im + odd.im};
                low[half + i] = (struct tp_complex){even.re - odd.re, even.im - odd.im};
            }
}

static void transform(void) {
    transpose(rows, columns);
    for (size_t start = 0; start < points; start += rows) {
        transform_row(data + start, rows);
        for (size_t i = start; i < start + rows; i++)
            data[i] = tp_times(data[i], twiddles[i]);
    }
    transpose(columns, rows);
    for (size_t start = 0; start < points; start += columns)
        transform_row(data + start, columns);
    transpose(rows, columns);
}

static void run(void) {
    for (unsigned i = 0; i < TRANSFORMS; i++)
        transform();
}

/* One bin of a fourth transform, by the definition. Every point of the answer has a part in it. */
static bool sums_to(size_t bin, struct tp_complex input) {
    struct tp_complex root = tp_turn(-(double)bin / points), sum = {0, 0};
    for (size_t i = points; i-- > 0;) {
        sum = tp_times(sum, root);
        sum.re += data[i].re;
        sum.im += data[i].im;
    }
    double scale = 1 / ((double)points * points);
    struct tp_complex error = {sum.re * scale - input.re, sum.im * scale - input.im};
    /* The rounding of `root` is raised to the power n. */
    return tp_sqrt(power(error)) <= 1e-14 * points;
}

static bool check(void) {
    uint32_t state = TP_SPLASH_SEED;
    double input_power = 0, output_power = 0, n = points;
    for (size_t i = 0, spot = 1; i < points; i++) {
        struct tp_complex input = next_input(&state);
        input_power += power(input);
        output_power += power(data[i]);
        if (i == spot) {
            if (!sums_to(i, input))
                return false;
            spot += points / SPOT_SUMS + columns + 3;
        }
    }
    /* Parseval: each transform multiplies the power by n. */
    return tp_abs(output_power / (n * n * n) - input_power) <= 1e-10 * input_power;
}

const struct tp_program tp_program_fft = {
    .setup = setup, .reset = reset, .run = run, .check = check, .cache_quarters = CACHE_QUARTERS};
