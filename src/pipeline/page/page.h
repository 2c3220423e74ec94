/* Gathers the HTML report from a study and its diagnosis. */
#pragma once

#include "pipeline/study.h"
#include "report/page/exhibits.h"

enum {
    LAG_MOST_FINDINGS_IN_A_PAGE = 50,
};

struct lag_page_options {
    size_t budget;
    bool keeps_secrets;
    lag_regexes redactions;
};

/* The findings of the view must have been quoted. They are given pictures. */
void lag_make_page(const struct lag_study *study, const struct lag_diagnosis_view *view,
                   const struct lag_page_options *options, lag_buffer *ret);

/* Steps of that. This one gives each exhibit its context, and the page its templates. */
void lag_page_survey_records(struct lag_page *page, const struct lag_study *study,
                             const struct lag_diagnosis *diagnosis, struct lag_exhibit *exhibits);

/* These add the bottlenecks and the predictions, if they fit before the page has the size `limit`.
 */
void lag_page_add_dataflow(struct lag_page *page, const struct lag_run *run, size_t limit);
void lag_page_add_activities(struct lag_page *page, const struct lag_activities *activities,
                             size_t limit);

/* Adds the dashboard of each manager, while there is room. */
void lag_page_add_managers(struct lag_page *page, const struct lag_study *study);

/* One line with a manager's dashboard, or nothing if it has nothing to show. */
void lag_write_manager_json(struct lag_output *output, const struct lag_manager *manager);

/* Adds the texts of the lines that findings refer to, and of the others while there is room. */
void lag_page_quote_lines(struct lag_page *page, const struct lag_study *study);
