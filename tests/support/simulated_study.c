#include "support/simulated_study.h"

#include "report/diagnosis.h"
#include "support/harness.h"

void open_study(struct open_study *opened, const char *const *paths, size_t count,
                struct division division)
{
    lag_reading_options_init(&opened->options);
    opened->options.threads = division.threads ?: 1;
    opened->options.part_size = division.part_size ?: LAG_DEFAULT_PART_SIZE;

    lag_intake_init(&opened->intake, &opened->options, paths, count);
    lag_study_init(&opened->study, &opened->intake);
    lag_for_each (error, &opened->intake.account.errors)
        fail_msg("%s", (*error)->message);
}

void close_study(struct open_study *opened)
{
    lag_study_deinit(&opened->study);
    lag_intake_deinit(&opened->intake);
    lag_reading_options_deinit(&opened->options);
}

const char *diagnosis_json(const struct lag_study *study)
{
    LAG_CLEANUP(lag_diagnosis_deinit) struct lag_diagnosis diagnosis = {0};

    lag_study_diagnose(study, NULL, &diagnosis);
    lag_study_quote(study, SIZE_MAX, &diagnosis);

    struct lag_diagnosis_view view = {
        .diagnosis = &diagnosis,
        .sources = &study->summary.sources,
        .requests = &study->requests,
        .records = study->summary.records,
        .finding_count = diagnosis.findings.count,
    };
    char *json = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&json, &size);
    struct lag_output output = {.stream = stream};

    assert_non_null(stream);
    lag_write_diagnosis_json(&output, &view);
    lag_output_flush(&output);
    lag_output_deinit(&output);
    assert_int_equal(fclose(stream), 0);
    return until_test_ends(json);
}

const char *diagnose_paths(const char *const *paths, size_t count, struct division division)
{
    LAG_CLEANUP(close_study) struct open_study opened;

    open_study(&opened, paths, count, division);
    return diagnosis_json(&opened.study);
}
