#include "report/hypotheses.h"

#include <math.h>

#include "model/finding.h"
#include "model/hypothesis_text.h"
#include "report/json.h"
#include "report/paths.h"

enum {
    INDENT = 2,
};

void lag_write_hypothesis(struct lag_output *output, const struct lag_paths *paths,
                          const struct lag_hypothesis *hypothesis, const struct lag_places *places)
{
    LAG_AUTO_FREE char *title = lag_hypothesis_title(paths, hypothesis);
    LAG_AUTO_FREE char *detail = lag_hypothesis_detail(paths, hypothesis);

    lag_set_style(output, LAG_STYLE_BOLD);
    lag_put_wrapped(output, lag_text_of(title), 0, INDENT);
    lag_set_style(output, LAG_STYLE_PLAIN);
    lag_put_blanks(output, INDENT);
    lag_put_wrapped(output, lag_text_of(detail), INDENT, INDENT);

    if (hypothesis->share) {
        uint32_t span = lag_hypothesis_example(hypothesis);
        LAG_AUTO_FREE char *place = lag_place_label(places, lag_span_place(paths->run, span));
        LAG_AUTO_FREE char *example = lag_evidence_of_span(paths->run, span).text;
        LAG_AUTO_FREE char *line = lag_format("%s: %s", place, example);

        lag_put_blanks(output, INDENT * 2);
        lag_put_wrapped(output, lag_text_of(line), INDENT * 2, INDENT * 3);
    }
    lag_end_line(output);
}

void lag_json_correlate(struct lag_output *output, const struct lag_correlate *correlate)
{
    lag_json_string(output, "attribute", correlate->key);
    lag_json_string(output, "value", correlate->value);
    lag_json_string(output, "rival", correlate->rival);
    lag_json_flag(output, "is_counter", correlate->is_counter);
    lag_json_number(output, "explained", correlate->key ? correlate->explained : NAN);
    lag_json_number(output, "p", correlate->key ? correlate->chance : NAN);
    lag_json_seconds(output, "mean_with_s", correlate->key ? correlate->mean_with : LAG_NO_TIME);
    lag_json_seconds(output, "mean_without_s",
                     correlate->key ? correlate->mean_without : LAG_NO_TIME);
}

void lag_write_hypothesis_json(struct lag_output *output, const struct lag_paths *paths,
                               const struct lag_hypothesis *hypothesis, const lag_sources *sources)
{
    static const char *const kinds[] = {[LAG_HYPOTHESIS_ERRATIC] = "erratic",
                                        [LAG_HYPOTHESIS_STEADY] = "steady",
                                        [LAG_HYPOTHESIS_TOO_FEW] = "too few"};
    const struct lag_operation_share *share = hypothesis->share;
    LAG_AUTO_FREE char *request = lag_request_label(paths, hypothesis->type);
    LAG_AUTO_FREE char *span = share ? lag_operation_label(paths->run, share->example) : NULL;

    lag_json_open(output, NULL, '{');
    lag_json_string(output, "kind", kinds[hypothesis->kind]);
    lag_json_string(output, "request", request);
    lag_json_count(output, "requests", hypothesis->type->paths.count);
    lag_json_string(output, "span", span);
    lag_json_number(output, "share", share ? share->of_variance : NAN);
    lag_json_number(output, "time_share", share ? share->of_time : NAN);
    lag_json_correlate(output, &hypothesis->correlate);
    lag_json_number(output, "groups", share ? (double)hypothesis->groups : NAN);
    lag_json_number(output, "between_groups", share ? hypothesis->between_groups : NAN);
    lag_json_flag(output, "rests_on_few", hypothesis->rests_on_few);

    lag_json_open(output, "evidence", '[');
    if (share) {
        lag_json_open(output, NULL, '{');
        lag_json_span_place(output, paths->run, sources, lag_hypothesis_example(hypothesis));
        lag_json_close(output, '}');
    }
    lag_json_close(output, ']');
    lag_json_end_item(output);
}
