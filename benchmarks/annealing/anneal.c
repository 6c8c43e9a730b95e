/* The annealer of paceline in C, for comparing speeds. It draws the same random numbers and makes
 * the same moves, so both must end on the same best cost.
 *
 * Each problem has its textbook evaluation. QAP and flow shop also have paceline's ("fast").
 */
#include <math.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define SWAP(x, y) do { __typeof__(x) kept = (x); (x) = (y); (y) = kept; } while (0)
#define GOLDEN 0x9E3779B97F4A7C15u

typedef struct {
    int64_t n, width, choices; /* width: of a row of a and b */
    uint32_t *p, *best;
    int32_t *a, *b, *ends;
    double *times, *heads, *tails, *front;
    int64_t cost;
} State;

INLINE uint64_t scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9u;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBu;
    return x ^ (x >> 31);
}

INLINE int64_t walk(State s, double temperature, int ordered, int64_t count, uint64_t counter,
                    int64_t (*change)(const State *, int, int), void (*apply)(State *, int, int)) {
    int64_t best = s.cost;
    int element = 0, choice = 0, unsaved = 0;
    while (count--) {
        if (!ordered) {
            uint64_t bits = scramble(counter += GOLDEN);
            element = (uint32_t)bits * (uint64_t)s.n >> 32;
            choice = (bits >> 32) * s.choices >> 32;
        } else if (++choice == s.choices) {
            choice = 0;
            if (++element == s.n) element = 0;
        }
        int64_t rise = change(&s, element, choice);
        if (rise > 0 && (rise > 20 * temperature ||
                         (uint32_t)scramble(counter += GOLDEN) >= 0x1p32 * exp(-rise / temperature)))
            continue;
        if (unsaved && rise >= 0) memcpy(s.best, s.p, s.n * sizeof *s.p), unsaved = 0;
        apply(&s, element, choice);
        if ((s.cost += rise) < best) best = s.cost, unsaved = 1;
    }
    if (unsaved) memcpy(s.best, s.p, s.n * sizeof *s.p);
    return best;
}

#define ANNEALER(name, change, apply)                                                        \
    int64_t name(State *s, double temperature, int ordered, int64_t count, uint64_t counter) { \
        return walk(*s, temperature, ordered, count, counter, change, apply);                \
    }

INLINE int wrap(int position, int n) { return position >= n ? position - n : position; }

/* QAP with symmetric matrices and zero diagonals, which halves the textbook's work. */

INLINE int64_t qap_change(const State *s, int r, int choice) {
    int n = s->n, t = wrap(r + 1 + choice, n);
    const int32_t *ar = s->a + r * n, *at = s->a + t * n;
    const int32_t *br = s->b + s->p[r] * n, *bt = s->b + s->p[t] * n;
    int64_t total = 0;
    for (int k = 0; k < n; k++) total += (int64_t)(ar[k] - at[k]) * (bt[s->p[k]] - br[s->p[k]]);
    return 2 * total + 4 * (int64_t)ar[t] * br[s->p[t]];
}

INLINE void qap_apply(State *s, int r, int choice) {
    SWAP(s->p[r], s->p[wrap(r + 1 + choice, s->n)]);
}

ANNEALER(qap_textbook, qap_change, qap_apply)

/* Here a is doubled, b is in the solution's order, and rows are padded. */

INLINE int64_t qap_fast_change(const State *s, int r, int choice) {
    int t = wrap(r + 1 + choice, s->n), w = s->width;
    const int32_t *ar = s->a + r * w, *at = s->a + t * w, *br = s->b + r * w, *bt = s->b + t * w;
    int64_t total = 0;
    for (int k = 0; k < w; k++) total += (int64_t)(ar[k] - at[k]) * (bt[k] - br[k]);
    return total + 2 * (int64_t)ar[t] * br[t];
}

INLINE void qap_fast_apply(State *s, int r, int choice) {
    int t = wrap(r + 1 + choice, s->n), w = s->width;
    SWAP(s->p[r], s->p[t]);
    for (int k = 0; k < w; k++) SWAP(s->b[r * w + k], s->b[t * w + k]);
    for (int k = 0; k < s->n; k++) SWAP(s->b[k * w + r], s->b[k * w + t]);
}

ANNEALER(qap_fast, qap_fast_change, qap_fast_apply)

/* TSP: a is the matrix of distances. */

INLINE int64_t tsp_change(const State *s, int i, int choice) {
    int n = s->n, j = wrap(i + 2 + choice, n);
    uint32_t a = s->p[i], b = s->p[wrap(i + 1, n)], c = s->p[j], d = s->p[wrap(j + 1, n)];
    return (int64_t)s->a[a * n + c] + s->a[b * n + d] - s->a[a * n + b] - s->a[c * n + d];
}

INLINE void tsp_apply(State *s, int i, int choice) {
    for (int left = i + 1, right = i + 2 + choice; left < right; left++, right--)
        SWAP(s->p[wrap(left, s->n)], s->p[wrap(right, s->n)]);
}

ANNEALER(tsp_textbook, tsp_change, tsp_apply)

/* Flow shop: a holds the times, a row for each job. */

#define POSITIONS                                                     \
    int n = s->n, m = s->width;                                       \
    int source = (element + choice * (n * 3 / 8)) % n, target = choice + (choice >= source)

INLINE int64_t row_at(const State *s, int position, int source, int target) {
    int without = position - (position > target);
    return s->width * s->p[position == target ? source : without + (without >= source)];
}

INLINE int64_t flow_change(const State *s, int element, int choice, int makespan) {
    POSITIONS;
    int32_t *restrict ends = s->ends;
    int64_t total = 0;
    memset(ends, 0, m * sizeof *ends);
    for (int i = 0; i < n; i++) {
        const int32_t *job = s->a + row_at(s, i, source, target);
        int32_t end = 0;
        for (int k = 0; k < m; k++) ends[k] = end = MAX(end, ends[k]) + job[k];
        total += end;
    }
    return (makespan ? ends[m - 1] : total) - s->cost;
}

INLINE void flow_apply(State *s, int element, int choice) {
    POSITIONS;
    uint32_t job = s->p[source];
    for (int i = source; i < target; i++) s->p[i] = s->p[i + 1];
    for (int i = source; i > target; i--) s->p[i] = s->p[i - 1];
    s->p[target] = job;
}

/* With heads and tails, in floats, four jobs a pass. */

INLINE double schedule(const double *before, const double *job, double *after, int m) {
    double end = 0;
    for (int k = 0; k < m; k++) after[k] = end = MAX(end, before[k]) + job[k];
    return end;
}

INLINE int64_t flow_fast_change(const State *s, int element, int choice, int makespan) {
    POSITIONS;
    int low = MIN(source, target), end = makespan ? MAX(source, target) + 1 : n, i = low;
    const double *before = s->heads + low * m;
    double total = 0;
    for (; (end - i) % 4; i++, before = s->front)
        total += schedule(before, s->times + row_at(s, i, source, target), s->front, m);
    for (; i < end; i += 4, before = s->front) {
        const double *jobs[4];
        for (int j = 0; j < 4; j++) jobs[j] = s->times + row_at(s, i + j, source, target);
        double a = 0, b = 0, c = 0, d = 0;
        for (int k = 0; k < m; k++) {
            a = MAX(a, before[k]) + jobs[0][k];
            b = MAX(b, a) + jobs[1][k];
            c = MAX(c, b) + jobs[2][k];
            s->front[k] = d = MAX(d, c) + jobs[3][k];
        }
        total += a + b + c + d;
    }
    if (makespan) {
        double longest = 0;
        for (int k = 0; k < m; k++) longest = MAX(longest, s->front[k] + s->tails[end * m + k]);
        return longest - s->cost;
    }
    for (i = low; i < n; i++) total -= s->heads[(i + 2) * m - 1];
    return total;
}

INLINE void flow_fast_apply(State *s, int element, int choice, int makespan) {
    POSITIONS;
    flow_apply(s, element, choice);
    for (int i = MIN(source, target); i < n; i++)
        schedule(s->heads + i * m, s->times + s->p[i] * m, s->heads + (i + 1) * m, m);
    for (int i = makespan ? MAX(source, target) : -1; i >= 0; i--) {
        const double *tail = s->tails + (i + 1) * m, *job = s->times + s->p[i] * m;
        double length = 0;
        for (int k = m - 1; k >= 0; k--) s->tails[i * m + k] = length = MAX(length, tail[k]) + job[k];
    }
}

#define FLOW_SHOP(name, makespan)                                                                 \
    INLINE int64_t name##_slow(const State *s, int e, int c) { return flow_change(s, e, c, makespan); } \
    INLINE int64_t name##_quick(const State *s, int e, int c) { return flow_fast_change(s, e, c, makespan); } \
    INLINE void name##_apply(State *s, int e, int c) { flow_fast_apply(s, e, c, makespan); }      \
    ANNEALER(name##_textbook, name##_slow, flow_apply)                                            \
    ANNEALER(name##_fast, name##_quick, name##_apply)

FLOW_SHOP(makespan, 1)
FLOW_SHOP(total_completion_time, 0)
