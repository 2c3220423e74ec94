/* Whether a statement's pattern fits a message, and what then stands in its holes. */
#pragma once

#include "base/map.h"
#include "model/program.h"

enum {
    LAG_MOST_CAPTURES = 96,
};

struct lag_capture {
    uint32_t element;
    struct lag_text text;
};

struct lag_fit {
    uint32_t constant; /* how much of the text the pattern itself has */
    bool fell_back;    /* an object did not read as its toString() says */
    bool is_whole;     /* nothing was left over, of the text or of the pattern */
    unsigned capture_count;
    struct lag_capture captures[LAG_MOST_CAPTURES];
};

/* A text that is cut may end before the pattern does. */
bool lag_match_site(const struct lag_program *program, uint32_t site, struct lag_text text,
                    bool is_cut, struct lag_fit *ret);

/* Each site under a word that all its messages have. */
struct lag_site_index {
    struct lag_map word_of; /* by hash */
    struct lag_groups sites;
    lag_indexes wordless;
};

void lag_site_index_init(struct lag_site_index *index, const struct lag_program *program);
void lag_site_index_deinit(struct lag_site_index *index);

/* Adds the sites that are under a word of the text. */
void lag_look_up_sites(const struct lag_site_index *index, struct lag_text text, lag_indexes *into);
