#include "formats/formats.h"

/* Any text can be read as a log, so every format with a structure outbids it. */
#define FALLBACK_SCORE 0.1

static double score_text(const struct lag_content *content)
{
    return content->binary ? 0 : FALLBACK_SCORE;
}

static double score_summary(const struct lag_content *content)
{
    return lag_text_starts_with(lag_window_text(content->window), LAG_SUMMARY_MAGIC);
}

static const struct lag_format formats[LAG_FORMAT_COUNT] = {
    {LAG_FORMAT_TEXT, "text", score_text},
    {LAG_FORMAT_SUMMARY, "summary", score_summary},
    {LAG_FORMAT_TRACE_JSON, "traces", lag_score_trace_json, lag_read_trace_json},
    {LAG_FORMAT_OTLP_PROTOBUF, "otlp-protobuf", lag_score_otlp_protobuf, lag_read_otlp_protobuf},
};

const struct lag_format *lag_format_named(const char *name)
{
    for (size_t i = 0; i < LAG_COUNT_OF(formats); i++) {
        if (strcmp(formats[i].name, name) == 0)
            return &formats[i];
    }
    return NULL;
}

const struct lag_format *lag_format_detect(const struct lag_content *content)
{
    const struct lag_format *best = NULL;
    double best_score = 0;

    for (size_t i = 0; i < LAG_COUNT_OF(formats); i++) {
        double score = formats[i].score(content);

        if (score > best_score) {
            best = &formats[i];
            best_score = score;
        }
    }
    return best;
}
