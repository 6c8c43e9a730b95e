/* Three small, real heuristics behind irace's target-runner protocol, for irace_peer.py.
 *
 *     runner CONFIG_ID INSTANCE_ID SEED INSTANCE [BOUND] --name=value...
 *
 * INSTANCE is a word such as tsp-17: the heuristic, and the seed of a random instance. Each call
 * appends its start and end times to the file `calls`, so that a tuner's own time can be told.
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static char **words;
static uint64_t state;

static double uniform(void) { /* SplitMix64 */
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return ((z ^ z >> 31) >> 11) * 0x1p-53;
}

static int below(int n) { return uniform() * n; }

static const char *text(const char *prefix) {
    for (char **word = words; *word; word++)
        if (!strncmp(*word, prefix, strlen(prefix))) return *word + strlen(prefix);
    return "0";
}

static double number(const char *prefix) { return atof(text(prefix)); }
static int is(const char *prefix, const char *value) { return !strcmp(text(prefix), value); }

/* Annealing with 2-opt moves on 60 random cities: the best length after 12,000 moves. */
static double anneal_tsp(uint64_t seed) {
    enum { N = 60, MOVES = 12000 };
    static double x[N], y[N], d[N][N];
    int tour[N];
    for (int i = 0; i < N; i++) x[i] = uniform(), y[i] = uniform(), tour[i] = i;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) d[i][j] = hypot(x[i] - x[j], y[i] - y[j]);
    state = seed;
    double heat = number("--heat="), cooling = number("--cooling="), length = 0;
    int stay = number("--stay="), reach = number("--reach=");
    int metropolis = is("--accept=", "metropolis"), threshold = is("--accept=", "threshold");
    int patience = is("--reheat=", "yes") ? number("--patience=") : MOVES;
    for (int i = 0; i < N; i++) length += d[i][(i + 1) % N];
    double best = length, temperature = heat;
    for (int move = 1, idle = 0; move <= MOVES; move++) {
        int i = below(N), span = 2 + below(reach - 1);
        int a = tour[i], b = tour[(i + 1) % N], c = tour[(i + span) % N], e = tour[(i + span + 1) % N];
        double change = d[a][c] + d[b][e] - d[a][b] - d[c][e];
        if (change < (metropolis ? -temperature * log(uniform()) : threshold ? temperature : 0)) {
            for (int p = i + 1, q = i + span; p < q; p++, q--) {
                int city = tour[p % N];
                tour[p % N] = tour[q % N], tour[q % N] = city;
            }
            best = fmin(best, length += change), idle = 0;
        } else if (++idle > patience) temperature = heat, idle = 0;
        if (move % stay == 0) temperature *= cooling;
    }
    return best;
}

/* Differential evolution on a shifted Rastrigin function: the best value in 1,500 evaluations. */
static double evolve(uint64_t seed) {
    enum { D = 8, MOST = 100, EVALUATIONS = 1500 };
    static double shift[D], x[MOST][D], value[MOST];
    for (int k = 0; k < D; k++) shift[k] = 4 * uniform() - 2;
    state = seed;
    int size = number("--size="), best = 0, binomial = is("--crossover=", "binomial");
    int from_best = is("--base=", "best"), from_self = is("--base=", "self"), clip = is("--edge=", "clip");
    double weight = number("--weight="), rate = number("--rate="), pull = number("--pull=");
    double dither = number("--dither=");
    for (int step = 0; step < EVALUATIONS; step++) {
        int i = step % size, a = below(size), b = below(size), first = below(D), crossing = 1;
        int base = from_best ? best : from_self ? i : below(size);
        double trial[D], sum = 0, scale = weight + dither * (uniform() - 0.5);
        for (int n = 0; n < D; n++) {
            int k = (first + n) % D;
            double v = x[base][k] + pull * (x[best][k] - x[base][k]) + scale * (x[a][k] - x[b][k]);
            if (n) crossing = (binomial || crossing) && uniform() < rate;
            if (!crossing) v = x[i][k];
            if (step < size || (fabs(v) > 5 && !clip)) v = 10 * uniform() - 5;
            trial[k] = fmax(-5, fmin(5, v));
            double z = trial[k] - shift[k];
            sum += z * z + 10 - 10 * cos(2 * M_PI * z);
        }
        if (step < size || sum < value[i]) memcpy(x[i], trial, sizeof trial), value[i] = sum;
        if (value[i] < value[best]) best = i;
    }
    return value[best];
}

/* Focused local search on satisfiable random 3-SAT: the flips to a solution, at most `bound`. */
static double walk_sat(uint64_t seed, double bound) {
    enum { N = 70, M = 280 };
    static int variable[M][3], sign[M][3], holds[M], value[N], uses[N][2][M], count[N][2];
    static int open[M], place[M];
    memset(count, 0, sizeof count);
    for (int c = 0; c < M; c++) {
        int *v = variable[c], *s = sign[c];
        do for (int k = 0; k < 3; k++) v[k] = below(N), s[k] = below(2);
        while (v[0] == v[1] || v[0] == v[2] || v[1] == v[2] || (s[0] + s[1] + s[2]) % 3 == 0);
        for (int k = 0; k < 3; k++) uses[v[k]][s[k]][count[v[k]][s[k]]++] = c;
    }
    state = seed;
    int restart = number("--restart="), tabu = is("--tabu=", "yes"), last = -1, opened = 0;
    int greedy = is("--pick=", "greedy"), polynomial = is("--pick=", "polynomial");
    double noise = number("--noise="), base = number("--base="), offset = number("--offset=");
    double make = number("--make=");
    for (int flips = 0; flips < bound; flips++) {
        if (flips % restart == 0) {
            for (int v = 0; v < N; v++) value[v] = below(2);
            for (int c = opened = 0; c < M; c++) {
                holds[c] = 0;
                for (int k = 0; k < 3; k++) holds[c] += value[variable[c][k]] == sign[c][k];
                if (!holds[c]) open[place[c] = opened++] = c;
            }
        }
        if (!opened) return flips + 1;
        int *choices = variable[open[below(opened)]], v = choices[below(3)];
        double total = 0, least = INFINITY;
        for (int k = greedy && uniform() < noise ? 3 : 0; k < 3; k++) {
            int u = choices[k], now = value[u], breaks = 0, makes = 0;
            if (tabu && u == last) continue;
            for (int n = 0; n < count[u][now]; n++) breaks += holds[uses[u][now][n]] == 1;
            for (int n = 0; n < count[u][!now]; n++) makes += !holds[uses[u][!now][n]];
            double score = breaks - make * makes + (greedy ? 1e-6 * uniform() : 0);
            if (greedy) {
                if (score < least) least = score, v = u;
                continue;
            }
            double weight = polynomial ? pow(offset + breaks, -base) * pow(makes, make) : pow(base, -score);
            if (uniform() * (total += weight) < weight) v = u;
        }
        for (int n = 0, now = value[v]; n < count[v][now]; n++) {
            int c = uses[v][now][n];
            if (!--holds[c]) open[place[c] = opened++] = c;
        }
        for (int n = 0, now = value[v] = !value[v]; n < count[v][now]; n++) {
            int c = uses[v][now][n];
            if (!holds[c]++) open[place[c]] = open[--opened], place[open[opened]] = place[c];
        }
        last = v;
    }
    return bound;
}

static double cost(char **arguments) {
    words = arguments;
    uint64_t seed = ~strtoull(words[3], NULL, 10);
    state = atoi(strchr(words[4], '-') + 1);
    return words[4][0] == 't' ? anneal_tsp(seed) : words[4][0] == 'r' ? evolve(seed) : walk_sat(seed, atof(words[5]));
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int count, char **arguments) {
    if (count < 6) return 2;
    double start = now(), result = cost(arguments);
    if (arguments[4][0] == 's') printf("%g %g\n", result, result);
    else printf("%.10g\n", result);
    FILE *calls = fopen("calls", "a");
    return !calls || fprintf(calls, "%.6f %.6f\n", start, now()) < 0;
}
