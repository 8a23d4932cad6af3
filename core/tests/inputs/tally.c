/* The source of the files beside it; scripts/make/input-fixtures compiles them. */
struct tally {
    struct tally *next;
    long count;
    unsigned kind : 3;
};

enum { WORDS = -1, LINES = 200 };

const char greeting[] = "héllo";
static const double weights[] = {0.5, 2.0, -1.25};

extern void report(const char *, ...);

static inline double weight(const struct tally *t) { return weights[t->kind % 3] * t->count; }

double total(const struct tally *first, int mode) {
    double sum = 0;
    for (const struct tally *t = first; t; t = t->next)
        sum += weight(t);
    switch (mode) {
    case WORDS: report(greeting, sum); break;
    case LINES: return -sum;
    }
    return sum;
}
