/* What the page has of one run. */
#pragma once

#include "report/page/page.h"

/* The rows of a side table that belong to each span, as chains. */
struct lag_chains {
    uint32_t *first; /* by span */
    uint32_t *next;  /* by row */
};

struct lag_excerpt {
    struct lag_page *page;
    const struct lag_run *run;
    const struct lag_overview *overview;
    size_t limit;       /* on the page's size */
    lag_indexes kept;   /* the spans, in order of importance */
    size_t essential;   /* how many of them findings refer to */
    bool *is_kept;      /* by span */
    bool *has_mark;     /* by mark */
    bool *has_process;  /* by emitter */
    lag_time *critical; /* by span: its own time on the critical path, or -1 */
    uint32_t *group;    /* by span: its index among the latencies, or LAG_NONE */
    struct lag_chains children, links, attributes;
};

/* The run becomes the page's next. */
void lag_excerpt_init(struct lag_excerpt *excerpt, struct lag_page *page,
                      const struct lag_overview *overview, size_t limit);
void lag_excerpt_deinit(struct lag_excerpt *excerpt);

/* Writes the span, with its containers and where it ran, whatever the limit. */
void lag_excerpt_keep(struct lag_excerpt *excerpt, uint32_t span);

/* Likewise, with some of what lies around it. */
void lag_excerpt_keep_surroundings(struct lag_excerpt *excerpt, uint32_t span);

/* Spends the rest of the run's share: on its overview, more spans, and their marks. */
void lag_excerpt_fill(struct lag_excerpt *excerpt);

void lag_write_overview(struct lag_excerpt *excerpt);

static inline bool lag_excerpt_has_room(const struct lag_excerpt *excerpt)
{
    return lag_page_size(excerpt->page) < excerpt->limit;
}

/* Both start with the number of the run. Cells are a row without brackets. */
struct lag_output *lag_excerpt_begin_cells(struct lag_excerpt *excerpt, enum lag_page_part part);
struct lag_output *lag_excerpt_begin_row(struct lag_excerpt *excerpt, enum lag_page_part part);
