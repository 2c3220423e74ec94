/* Findings from what spans were given, did and met. A job is a unit, or else a chain of tries. */
#pragma once

#include "findings/detector.h"

/* The tries that came to nothing for one reason. */
struct lag_shared_cause {
    const struct lag_trait *trait; /* the best example */
    lag_indexes tries;
    size_t presumed; /* of those, the ones that only end as the others do */
    size_t names;    /* that differ only in their numbers */
};

typedef LAG_VECTOR(struct lag_shared_cause) lag_shared_causes;

/* Among the tries that nothing explains yet. Each list of tries is to be freed. */
void lag_find_shared_causes(const struct lag_inquiry *inquiry, lag_shared_causes *ret);

/* Quotes its line, or words the trait where that cannot be done. */
void lag_cite_trait(struct lag_finding *finding, const struct lag_run *run,
                    const struct lag_trait *trait);

/*
 * Adds how the environment on the span's resource differs from that of its healthy siblings
 * elsewhere. False if nothing is known to.
 */
bool lag_explain_environment(const struct lag_inquiry *inquiry, struct lag_finding *finding,
                             uint32_t span);

/* The unit of a try, or else its last try. */
uint32_t lag_job_of(const struct lag_work *work, uint32_t try);

/* Claims the time that the tries took, and marks them as explained. */
void lag_claim_tries(struct lag_inquiry *inquiry, const lag_indexes *tries,
                     struct lag_claim *claim);

/* For a sentence: "a", "a and b", or "a, b, c and 4 more". */
enum {
    LAG_MOST_NAMES_LISTED = 3,
};

struct lag_name_list {
    const char *names[LAG_MOST_NAMES_LISTED];
    size_t count;
};

void lag_list_name(struct lag_name_list *list, const char *name);

/* To be freed. */
char *lag_say_names(const struct lag_name_list *list);

struct lag_run_verdict lag_verdict_on(const struct lag_work *work);
