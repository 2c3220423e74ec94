#include "findings/comparison.h"

#include <math.h>

#include "analysis/profiling.h"
#include "base/association.h"
#include "findings/detector.h"
#include "findings/diagnose.h"

enum {
    MOST_OPERATIONS_NAMED = 5,
    /* Among more types, one that has no measure of its noise would differ by chance. */
    MOST_TYPES_WITHOUT_NOISE = 3,
};

/* Chance passes this many deviations once in 500 times. More types of request raise it. */
#define LEAST_DEVIATIONS 2.9

/* Of the request as it was. */
#define LEAST_CHANGE 0.1
#define LEAST_CHANGE_OF_AN_OPERATION 0.02

struct change {
    const char *operation;
    const struct lag_profile_entry *entry; /* after; NULL if it is gone */
    bool is_new;
    struct lag_estimate before;
    struct lag_estimate after;
    size_t types; /* that are compared */
};

typedef LAG_VECTOR(struct change) changes;

struct comparison {
    const struct lag_profile *before;
    const struct lag_profile *after;
    lag_findings *findings;
    size_t types;
};

static double growth_of(const struct change *change)
{
    return change->after.mean - change->before.mean;
}

/*
 * Had nothing changed, both sides would be as noisy as the quicker. The other's own spread may be
 * the change itself, if that began midway. NAN if neither has enough requests.
 */
static double noise_of(const struct change *change)
{
    bool goes_by_before =
        isnan(change->after.error) || (growth_of(change) > 0 && !isnan(change->before.error));
    const struct lag_estimate *known = goes_by_before ? &change->before : &change->after;
    const struct lag_estimate *other = goes_by_before ? &change->after : &change->before;
    double deviations = sqrt(LEAST_DEVIATIONS * LEAST_DEVIATIONS + 2 * log((double)change->types));

    if (isnan(known->error))
        return NAN;
    return known->error * sqrt(1 + fmax((double)known->requests / (double)other->requests, 1)) *
           lag_student_of(deviations, (double)known->stretches - 1);
}

static bool exceeds_noise(const struct change *change)
{
    if (isnan(noise_of(change)))
        return change->types <= MOST_TYPES_WITHOUT_NOISE;
    return fabs(growth_of(change)) > noise_of(change);
}

static struct lag_phrase say(double nanoseconds)
{
    return lag_say_duration((lag_time)fabs(nanoseconds));
}

static struct lag_finding *add_finding(struct comparison *comparison, const char *kind, char *title)
{
    struct lag_finding finding = {
        .kind = kind,
        .severity = LAG_SEVERITY_NOTE,
        .title = title,
        .command = "critical-path --summary",
        .start = LAG_NO_TIME,
        .end = LAG_NO_TIME,
    };

    lag_push(&finding.runs, (struct lag_run_loss){0});
    lag_push(comparison->findings, finding);
    return &lag_last(comparison->findings);
}

static void cite(struct lag_finding *finding, const struct lag_profile_entry *entry)
{
    if (!entry)
        return;
    lag_push(&finding->evidence, entry->example);
    lag_last(&finding->evidence).text = lag_duplicate(entry->example.text);
}

static int compare_by_size(const void *a, const void *b, void *context)
{
    const struct change *left = a;
    const struct change *right = b;

    return LAG_COMPARE(fabs(growth_of(right)), fabs(growth_of(left)))
               ?: strcmp(left->operation, right->operation);
}

static struct change change_of(const struct comparison *comparison, const char *request,
                               const char *operation)
{
    const struct lag_profile_entry *before =
        lag_profile_find(comparison->before, request, operation);
    const struct lag_profile_entry *after = lag_profile_find(comparison->after, request, operation);

    return (struct change){
        operation,
        after,
        !before,
        lag_estimate_of(lag_profile_find(comparison->before, request, NULL), before),
        lag_estimate_of(lag_profile_find(comparison->after, request, NULL), after),
        comparison->types};
}

static bool is_clear(const struct change *whole)
{
    return fabs(growth_of(whole)) > whole->before.mean * LEAST_CHANGE && exceeds_noise(whole);
}

/* A clear change of the whole came from somewhere, even if each part is too noisy to be sure of. */
static bool matters(const struct change *part, const struct change *whole)
{
    return fabs(growth_of(part)) >= whole->before.mean * LEAST_CHANGE_OF_AN_OPERATION &&
           (exceeds_noise(part) || (is_clear(whole) && growth_of(part) * growth_of(whole) > 0));
}

/* Largest first. */
static void list_changes(const struct comparison *comparison, const char *request,
                         const struct change *whole, changes *ret)
{
    const struct lag_profile *sides[] = {comparison->after, comparison->before};

    for (size_t side = 0; side < LAG_COUNT_OF(sides); side++) {
        const struct lag_strings *names = &sides[side]->names;
        uint32_t own = lag_strings_find(names, lag_text_of(request));

        lag_for_each (entry, &sides[side]->entries) {
            if (entry->request != own || entry->operation == LAG_NONE)
                continue;

            struct change change =
                change_of(comparison, request, lag_string(names, entry->operation));
            bool is_comparable = !entry->is_container || (change.entry && !change.is_new);

            if ((!side || !change.entry) && is_comparable && matters(&change, whole))
                lag_push(ret, change);
        }
    }
    lag_sort(ret, compare_by_size, NULL);
}

static void draw_change(struct lag_picture *picture, const char *label, const struct change *change)
{
    double row = lag_add_label(picture, lag_duplicate(label));

    picture->kind = LAG_PICTURE_CHANGES;
    picture->caption = picture->caption ?: lag_duplicate("Mean time, before and after");
    lag_push(&picture->dots, (struct lag_dot){row, change->before.mean, LAG_NONE, false});
    lag_push(&picture->dots, (struct lag_dot){row, change->after.mean, LAG_NONE, true});
}

static void explain_change(struct lag_finding *finding, const struct change *change)
{
    if (change->entry && change->entry->is_container)
        lag_explain(finding, "%s, with all in it, went from %s to %s.", change->operation,
                    say(change->before.mean).text, say(change->after.mean).text);
    else if (change->is_new)
        lag_explain(finding, "%s is new, and takes %s.", change->operation,
                    say(change->after.mean).text);
    else if (!change->entry)
        lag_explain(finding, "%s is gone, and took %s.", change->operation,
                    say(change->before.mean).text);
    else
        lag_explain(finding, "%s %s by %s, to %s.", change->operation,
                    growth_of(change) > 0 ? "grew" : "shrank", say(growth_of(change)).text,
                    say(change->after.mean).text);
    cite(finding, change->entry);
    draw_change(&finding->picture, change->operation, change);
}

static struct lag_finding *add_verdict(struct comparison *comparison, const char *request,
                                       const struct change *whole)
{
    double growth = growth_of(whole);

    if (!is_clear(whole))
        return add_finding(comparison, "unchanged",
                           lag_format("%s shows no clear change", request));

    struct lag_finding *finding =
        add_finding(comparison, growth > 0 ? "slower" : "quicker",
                    lag_format("%s got %s by %s", request, growth > 0 ? "slower" : "quicker",
                               say(growth).text));
    if (growth > 0) {
        finding->severity = LAG_SEVERITY_PROBLEM;
        finding->lost = (lag_time)growth;
        finding->runs.items[0].lost = finding->lost;
    }
    return finding;
}

static void compare_request(struct comparison *comparison, const char *request)
{
    struct change whole = change_of(comparison, request, NULL);
    struct lag_finding *finding = add_verdict(comparison, request, &whole);
    LAG_AUTO_VECTOR changes parts = {0};

    finding->requests = whole.after.requests;
    lag_explain(finding, "Its mean went from %s (of %s) to %s (of %s).",
                say(whole.before.mean).text, lag_say_count(whole.before.requests).text,
                say(whole.after.mean).text, lag_say_count(whole.after.requests).text);
    if (whole.before.lacks_outlier || whole.after.lacks_outlier)
        lag_explain(finding, "That discounts a stretch %s that was far slower than the rest.",
                    whole.after.lacks_outlier ? "of this input" : "of the baseline");
    if (isnan(noise_of(&whole)))
        finding->inferred =
            lag_duplicate("The noise is unknown; it takes three on one side to tell.");
    else
        lag_explain(finding, "Noise could make %s.", say(noise_of(&whole)).text);

    draw_change(&finding->picture, "in all", &whole);
    list_changes(comparison, request, &whole, &parts);
    for (size_t i = 0; i < parts.count && i < MOST_OPERATIONS_NAMED; i++)
        explain_change(finding, &parts.items[i]);
    if (parts.count > MOST_OPERATIONS_NAMED)
        lag_explain(finding, "%s changed less.",
                    lag_say_amount(parts.count - MOST_OPERATIONS_NAMED, "other operation").text);
    if (!finding->evidence.count)
        cite(finding, whole.entry);
}

static void report_unmatched(struct comparison *comparison, const char *request,
                             const struct lag_profile_entry *whole, bool is_new)
{
    struct lag_estimate estimate = lag_estimate_of(whole, whole);
    const char *kind = is_new ? "new" : "gone";
    struct lag_finding *finding =
        add_finding(comparison, kind, lag_format("%s is %s", request, kind));

    lag_explain(finding, "Its mean %s %s (of %s).", is_new ? "is" : "was", say(estimate.mean).text,
                lag_say_count(estimate.requests).text);
    cite(finding, is_new ? whole : NULL);
    draw_change(&finding->picture, "in all",
                is_new ? &(struct change){.after = estimate}
                       : &(struct change){.before = estimate});
}

void lag_baseline_deinit(struct lag_baseline *baseline)
{
    lag_profile_deinit(&baseline->profile);
    lag_diagnosis_deinit(&baseline->diagnosis);
}

bool lag_compare_with_baseline(const struct lag_baseline *baseline, const struct lag_profile *after,
                               lag_findings *findings)
{
    const struct lag_profile *before = &baseline->profile;
    struct comparison comparison = {before, after, findings};

    lag_for_each (entry, &after->entries)
        comparison.types +=
            entry->operation == LAG_NONE &&
            lag_profile_find(before, lag_string(&after->names, entry->request), NULL);
    lag_keep_new_alarms(&baseline->diagnosis.findings, findings);
    lag_for_each (entry, &after->entries) {
        const char *request = lag_string(&after->names, entry->request);

        if (entry->operation == LAG_NONE && lag_profile_find(before, request, NULL))
            compare_request(&comparison, request);
        else if (entry->operation == LAG_NONE)
            report_unmatched(&comparison, request, entry, true);
    }
    lag_for_each (entry, &before->entries) {
        const char *request = lag_string(&before->names, entry->request);

        if (entry->operation == LAG_NONE && !lag_profile_find(after, request, NULL))
            report_unmatched(&comparison, request, entry, false);
    }
    lag_rank_findings(findings);
    return comparison.types;
}
