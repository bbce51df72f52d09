/*
 * Splash-2-style raytrace: a recursive tracer, with shadows and reflections, of a cloud of spheres
 * in a uniform grid. Lengths are in voxels, and the image is the grid's near face.
 */
#include "workloads/splash/program.h"
#include "workloads/splash/vector.h"

/* Reflected rays go anywhere, so the working sets are large and have no sharp edge. */
#define CACHE_QUARTERS 8
/* A sphere, with its share of the grid and of the image. */
#define SPHERE_BYTES 80
#define REFLECTIONS 3
#define FAR 1e30
/* The check samples pixels until it has spent both this many rays and this many sphere tests. */
#define CHECK_RAYS 12
#define CHECK_TESTS 200000

struct sphere {
    struct tp_vector centre, colour;
    double radius, mirror;
};

struct ray {
    struct tp_vector origin, direction;
};

struct hit {
    const struct sphere *sphere;
    double distance;
};

typedef struct hit search(const struct ray *ray);

/* Unit vectors towards the lights. */
static const struct tp_vector lights[] = {{{0.48, 0.64, -0.6}}, {{-0.6, 0, -0.8}}};
static size_t count, side, image_side, searches;
static struct sphere *spheres;
/* Voxel v holds members[first[v]] up to members[first[v + 1]]. */
static uint32_t *first, *members, *image, image_hash;

/* Counts a sphere in each voxel that its box touches, or files it there from the back. */
static void enter(uint32_t index, bool filing) {
    uint32_t low[3], high[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        low[axis] = spheres[index].centre.at[axis] - spheres[index].radius;
        high[axis] = spheres[index].centre.at[axis] + spheres[index].radius;
    }
    for (size_t z = low[2]; z <= high[2]; z++)
        for (size_t y = low[1]; y <= high[1]; y++)
            for (size_t x = low[0]; x <= high[0]; x++) {
                uint32_t *place = &first[(z * side + y) * side + x];
                if (filing)
                    members[--*place] = index;
                else
                    ++*place;
            }
}

static void setup(size_t cache_bytes) {
    count = cache_bytes / 4 * CACHE_QUARTERS / SPHERE_BYTES;
    for (side = 2; (side + 1) * (side + 1) * (side + 1) <= count;)
        side++;
    size_t voxels = side * side * side;
    image_side = tp_whole_sqrt(count / 2);
    image = (uint32_t *)tp_memory(image_side * image_side * sizeof *image, TP_CONTIGUOUS);
    spheres = (struct sphere *)tp_memory(count * sizeof *spheres + (voxels + 1) * sizeof *first,
                                         TP_CONTIGUOUS);
    first = (uint32_t *)(spheres + count);
    /* A line through the cloud meets about two spheres, so rays reach all of it at any size. */
    double mean_radius = 0.8 * side / tp_sqrt(count);
    uint32_t state = TP_SPLASH_SEED;
    for (size_t i = 0; i < count; i++) {
        struct sphere *sphere = &spheres[i];
        sphere->radius = mean_radius * (0.5 + tp_next_unit(&state));
        sphere->mirror = i % 2 ? 0.6 : 0;
        double margin = 1.01 * sphere->radius;
        for (unsigned axis = 0; axis < 3; axis++) {
            sphere->centre.at[axis] = margin + (side - 2 * margin) * tp_next_unit(&state);
            sphere->colour.at[axis] = tp_next_unit(&state);
        }
        enter(i, false);
    }
    for (size_t voxel = 0; voxel < voxels; voxel++)
        first[voxel + 1] += first[voxel];
    members = (uint32_t *)tp_memory(first[voxels] * sizeof *members, TP_CONTIGUOUS);
    for (size_t i = 0; i < count; i++)
        enter(i, true);
}

static void reset(void) {
    for (size_t i = 0; i < image_side * image_side; i++)
        image[i] = 0;
    image_hash = 0;
}

/* Only a way in counts, so a ray that leaves a surface does not hit it again. */
static inline void intersect(const struct ray *ray, const struct sphere *sphere, struct hit *hit) {
    struct tp_vector offset = tp_minus(sphere->centre, ray->origin);
    double along = tp_dot(offset, ray->direction);
    double chord_square = along * along - tp_square(offset) + sphere->radius * sphere->radius;
    if (chord_square <= 0)
        return;
    double distance = along - tp_sqrt(chord_square);
    if (distance > 1e-6 && distance < hit->distance)
        *hit = (struct hit){sphere, distance};
}

/* Amanatides and Woo's walk: always across the nearest wall. Every ray starts in the grid. */
static struct hit search_grid(const struct ray *ray) {
    struct hit hit = {NULL, FAR};
    double wall[3], between_walls[3];
    size_t voxel = 0, step[3], steps_left[3];
    for (size_t axis = 0, stride = 1; axis < 3; axis++, stride *= side) {
        double origin = ray->origin.at[axis], direction = ray->direction.at[axis];
        uint32_t at = origin;
        bool forward = direction >= 0;
        between_walls[axis] = direction == 0 ? FAR : 1 / tp_abs(direction);
        wall[axis] = (forward ? at + 1 - origin : origin - at) * between_walls[axis];
        step[axis] = forward ? stride : -stride;
        steps_left[axis] = forward ? side - 1 - at : at;
        voxel += at * stride;
    }
    for (;;) {
        for (uint32_t i = first[voxel]; i < first[voxel + 1]; i++)
            intersect(ray, &spheres[members[i]], &hit);
        unsigned axis = wall[1] < wall[0];
        if (wall[2] < wall[axis])
            axis = 2;
        if (hit.distance <= wall[axis] || steps_left[axis]-- == 0)
            return hit;
        voxel += step[axis];
        wall[axis] += between_walls[axis];
    }
}

static struct hit search_all(const struct ray *ray) {
    struct hit hit = {NULL, FAR};
    searches++;
    for (size_t i = 0; i < count; i++)
        intersect(ray, &spheres[i], &hit);
    return hit;
}

static struct tp_vector trace(const struct ray *ray, search *nearest, unsigned reflections) {
    struct hit hit = nearest(ray);
    if (!hit.sphere)
        return (struct tp_vector){{0.2, 0.4, 0.7 + 0.3 * ray->direction.at[1]}};
    struct ray next = {.origin = tp_plus_scaled(ray->origin, ray->direction, hit.distance)};
    struct tp_vector normal = tp_with_length(tp_minus(next.origin, hit.sphere->centre), 1);
    double light = 0.1, mirror = hit.sphere->mirror;
    for (size_t i = 0; i < sizeof lights / sizeof *lights; i++) {
        next.direction = lights[i];
        double facing = tp_dot(normal, lights[i]);
        if (facing > 0 && !nearest(&next).sphere)
            light += 0.45 * facing;
    }
    struct tp_vector colour = tp_scaled(hit.sphere->colour, light * (1 - mirror));
    if (mirror == 0 || reflections == 0)
        return colour;
    next.direction = tp_plus_scaled(ray->direction, normal, -2 * tp_dot(ray->direction, normal));
    return tp_plus_scaled(colour, trace(&next, nearest, reflections - 1), mirror);
}

/* Opaque, with eight bits a colour. */
static uint32_t render(size_t row, size_t column, search *nearest) {
    double pitch = (double)side / image_side;
    struct tp_vector eye = {{0.5 * side, 0.5 * side, -4.0 * side}};
    struct ray ray = {.origin = {{(column + 0.5) * pitch, (row + 0.5) * pitch, 0}}};
    ray.direction = tp_with_length(tp_minus(ray.origin, eye), 1);
    struct tp_vector colour = trace(&ray, nearest, REFLECTIONS);
    uint32_t pixel = 0xff;
    for (unsigned i = 0; i < 3; i++)
        pixel = pixel << 8 | (uint32_t)(255 * colour.at[i]);
    return pixel;
}

static uint32_t hash(uint32_t so_far, uint32_t pixel) {
    return (so_far ^ pixel) * 0x01000193u;
}

static void run(void) {
    for (size_t row = 0; row < image_side; row++)
        for (size_t column = 0; column < image_side; column++) {
            uint32_t pixel = image[row * image_side + column] = render(row, column, search_grid);
            image_hash = hash(image_hash, pixel);
        }
}

/* Few pixels can be traced without the grid. The rest must be drawn, and be as they were drawn. */
static bool check(void) {
    uint32_t seen_hash = 0, state = ~TP_SPLASH_SEED;
    for (size_t i = 0; i < image_side * image_side; i++) {
        if (image[i] >> 24 != 0xff)
            return false;
        seen_hash = hash(seen_hash, image[i]);
    }
    for (searches = 0; searches < CHECK_RAYS || searches * count < CHECK_TESTS;) {
        size_t row = (uint32_t)(tp_next_unit(&state) * image_side);
        size_t column = (uint32_t)(tp_next_unit(&state) * image_side);
        if (image[row * image_side + column] != render(row, column, search_all))
            return false;
    }
    return seen_hash == image_hash;
}

const struct tp_program tp_program_raytrace = {
    .setup = setup, .reset = reset, .run = run, .check = check, .cache_quarters = CACHE_QUARTERS};
