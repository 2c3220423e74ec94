/* What the page has for a finding beyond its words, and for the templates. */
#pragma once

#include "report/page/page.h"

enum {
    LAG_CONTEXT_RECORDS = 2,
    LAG_TEMPLATE_BUCKETS = 60,
};

/* One piece of evidence. */
struct lag_citation {
    uint32_t span;                                       /* or LAG_NONE */
    struct lag_mark around[2 * LAG_CONTEXT_RECORDS + 1]; /* the record with its neighbours */
    size_t count;                                        /* 0 if it is a span and no record */
    size_t own;
};

struct lag_exhibit {
    uint32_t run;                   /* in the page, or LAG_NONE */
    uint32_t focus;                 /* a span of it, or LAG_NONE */
    struct lag_citation *citations; /* by evidence */
};

/* Adds the lines of its evidence, so that they are counted before anything optional. */
void lag_page_add_citations(struct lag_page *page, const struct lag_finding *finding,
                            const struct lag_exhibit *exhibit);

void lag_page_add_exhibit(struct lag_page *page, const struct lag_diagnosis_view *view,
                          size_t index, const struct lag_exhibit *exhibit);

/* The counts are by time, over the extent of the diagnosis. */
void lag_page_add_template(struct lag_page *page, const struct lag_mark *first,
                           const uint32_t counts[LAG_TEMPLATE_BUCKETS]);
